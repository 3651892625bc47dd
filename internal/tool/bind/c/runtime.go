package c

import (
	"bytes"
	"embed"
	"fmt"
	"hash/crc32"
	"regexp"

	"github.com/entrain/entrain/internal/tool/bind"
)

//go:embed runtime
var runtimeFiles embed.FS

// runtimeOrder has each file after those that it includes.
var runtimeOrder = []string{"types", "abi", "error", "buffer", "request", "reply", "table", "world", "call", "frame", "client"}

// separateOnly matches the lines that a file needs only while it is apart from the others.
var separateOnly = regexp.MustCompile(`(?m)^(#pragma once|#include ".*"|/\* Code generated .*)\n+`)

// runtimeHeader returns entrain.h, and the number by which a game's header knows it.
func runtimeHeader() (text []byte, version uint32) {
	var body []byte
	for _, name := range runtimeOrder {
		part, _ := runtimeFiles.ReadFile("runtime/" + name + ".h") // a test checks runtimeOrder
		part = bytes.ReplaceAll(part, []byte("\r\n"), []byte("\n"))
		body = append(append(body, separateOnly.ReplaceAll(part, nil)...), '\n')
	}
	version = crc32.ChecksumIEEE(body)
	return fmt.Appendf(nil, `/* %s */

/** What every game's header needs. In both, names that have _rt_ or _RT_ in them are private, and may change. */
#ifndef ENTRAIN_RT_VERSION
#define ENTRAIN_RT_VERSION %#x

%s#endif
`, bind.Generated, version, body), version
}
