// Package webfiles serves a game's page and client.
package webfiles

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"
)

// FS holds the files that `entrain build` put in this binary, if it did.
var FS fs.FS

// Handler serves files, with index.html for a folder. Where x.gz exists it
// stands for x, unless x is newer, and so does an x.br that is no older than
// either, for a browser that accepts brotli. Folders are not listed, names that start
// with a dot are hidden, except a folder .well-known, and browsers ask each time whether their
// copy is good, unless the [Manifest] says that it always is.
func Handler(files fs.FS) http.Handler { return &handler{files: files, immutable: readManifest(files)} }

type handler struct {
	files     fs.FS
	immutable Immutable
	tags      sync.Map // the name of a file that has no time, to its ETag
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "only GET and HEAD are served here", http.StatusMethodNotAllowed)
		return
	}
	name := path.Clean("/" + r.URL.Path)
	if strings.HasSuffix(r.URL.Path, "/") {
		name = path.Join(name, "index.html")
	}
	if strings.Contains(strings.ReplaceAll(name, "/.well-known/", "/"), "/.") {
		http.NotFound(w, r)
		return
	}
	if err := h.serve(w, r, name[1:]); err != nil {
		w.Header().Del("Content-Encoding")
		w.Header().Set("Cache-Control", "no-store") // in a rolling restart, the next node may have it
		http.NotFound(w, r)
	}
}

func (h *handler) serve(w http.ResponseWriter, r *http.Request, name string) error {
	caching := "no-cache"
	if file, ok := h.immutable[name]; ok {
		name, caching = file, "max-age=31536000, immutable"
	}
	plain, noPlain := fs.Stat(h.files, name)
	if noPlain == nil && plain.IsDir() {
		// A relative address survives a proxy that adds a prefix.
		folder := *r.URL
		folder.Path, folder.RawPath = "./"+path.Base(name)+"/", ""
		w.Header().Set("Location", folder.RequestURI())
		w.WriteHeader(http.StatusFound)
		return nil
	}
	w.Header().Set("Cache-Control", caching)
	w.Header().Set("Vary", "Accept-Encoding")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	gzipped, _ := fs.Stat(h.files, name+".gz") // nil if there is none
	brotli, _ := fs.Stat(h.files, name+".br")
	if path.Ext(name) == ".wasm" {
		h.tellLength(w, name, plain)
	}
	switch {
	case Accepts(r, "br") && isFresh(brotli, plain) && isFresh(brotli, gzipped):
		describe(w, name, "br")
		return h.send(w, r, name+".br", brotli)
	case Accepts(r, "gzip") && isFresh(gzipped, plain):
		describe(w, name, "gzip")
		return h.send(w, r, name+".gz", gzipped)
	case noPlain != nil && gzipped != nil:
		describe(w, name, "")
		return h.unpack(w, name+".gz")
	}
	return h.send(w, r, name, plain)
}

// isFresh reports whether a file exists, and is no older than another that may not.
func isFresh(file, other fs.FileInfo) bool {
	return file != nil && (other == nil || !other.ModTime().After(file.ModTime()))
}

// describe sets the headers of a file that is stored under another name. The coding may be empty.
func describe(w http.ResponseWriter, name, coding string) {
	w.Header().Set("Content-Type", cmp.Or(mime.TypeByExtension(path.Ext(name)), "application/octet-stream"))
	if coding != "" {
		w.Header().Set("Content-Encoding", coding)
	}
}

// Accepts reports whether a request's answer may have a content coding, such as "gzip".
func Accepts(r *http.Request, coding string) bool {
	for offer := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		if name, params, _ := mime.ParseMediaType(offer); name == coding {
			weight, err := strconv.ParseFloat(params["q"], 64)
			return err != nil || weight > 0
		}
	}
	return false
}

func (h *handler) send(w http.ResponseWriter, r *http.Request, name string, info fs.FileInfo) error {
	if info == nil {
		return fs.ErrNotExist
	}
	f, err := h.files.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	content, ok := f.(io.ReadSeeker)
	if !ok {
		data, err := io.ReadAll(f)
		if err != nil {
			return err
		}
		content = bytes.NewReader(data)
	}
	tag, err := h.tag(name, info)
	if err != nil {
		return err
	}
	w.Header().Set("ETag", tag)
	http.ServeContent(w, r, name, info.ModTime(), content)
	return nil
}

// tag names a file's version. An embedded file has no time, but never changes.
func (h *handler) tag(name string, info fs.FileInfo) (string, error) {
	if !info.ModTime().IsZero() {
		return fmt.Sprintf(`"%x-%x"`, info.ModTime().UnixNano(), info.Size()), nil
	}
	if tag, ok := h.tags.Load(name); ok {
		return tag.(string), nil
	}
	data, err := fs.ReadFile(h.files, name)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(data)
	tag := fmt.Sprintf(`"%x"`, sum[:12])
	h.tags.Store(name, tag)
	return tag, nil
}

func (h *handler) unpack(w io.Writer, name string) error {
	f, err := h.files.Open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	content, err := gzip.NewReader(f)
	if err != nil {
		return err
	}
	_, _ = io.Copy(w, content) // it is too late for another status
	return nil
}
