package bundle

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"slices"
	"testing"
)

func TestOnlyWhatShrinksIsCompressed(t *testing.T) {
	text := bytes.Repeat([]byte("wasm"), 1000)
	archive, files, err := pack(map[string][]byte{"game.wasm": text, "art/tiny.png": {1, 2}, "level": text, "level.gz": {3}})
	if err != nil {
		t.Fatal(err)
	}
	members, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, m := range members.File {
		names = append(names, m.Name)
	}
	if want := []string{"art/tiny.png", "game.wasm.gz", "level", "level.gz"}; !slices.Equal(names, want) {
		t.Fatalf("members %q, want %q", names, want)
	}
	start, _ := members.File[1].DataOffset()
	unzipped, err := gzip.NewReader(bytes.NewReader(archive[start:][:files[1].Sent]))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := io.ReadAll(unzipped); err != nil || !bytes.Equal(got, text) {
		t.Errorf("the member does not lie in the archive as it is sent: %v", err)
	}
}
