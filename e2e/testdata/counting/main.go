//go:build js

// Counting is a page for the game of testdata/hosted, whose URL is the global "server". It draws nothing.
package main

import (
	"syscall/js"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/browser"
	"github.com/entrain/entrain/internal/test/hosttest"
)

func main() {
	page := browser.Open(browser.Config{URL: js.Global().Get("server").String()})
	browser.Join(page, hosttest.Game(nil), entrain.ClientConfig{})
	page.Run(func() {}, func() {})
}
