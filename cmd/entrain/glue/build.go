//go:build entrain_build

package glue

import (
	"archive/zip"
	"bytes"
	"testing/fstest"

	"github.com/entrain/entrain/internal/net/webfiles"
)

// Serve makes package host serve the members of an uncompressed zip archive, from
// where they lie. An embed.FS would leave out files with names like "it's.png".
func Serve(archive []byte) {
	members, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	check(err)
	site := fstest.MapFS{}
	for _, m := range members.File {
		start, err := m.DataOffset()
		check(err)
		site[m.Name] = &fstest.MapFile{Data: archive[start:][:m.UncompressedSize64]}
	}
	webfiles.FS = site
}

func check(err error) {
	if err != nil {
		panic("the site in this program is damaged: " + err.Error())
	}
}
