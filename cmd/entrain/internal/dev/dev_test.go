package dev

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/entrain/entrain/cmd/entrain/internal/project"
)

func save(t *testing.T, p *project.Project, name, text string) {
	t.Helper()
	path := filepath.Join(p.Dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func newProject(t *testing.T) *project.Project {
	t.Helper()
	p := &project.Project{Dir: t.TempDir()}
	save(t, p, "go.mod", "module example.com/tag\ngo 1.26\n")
	save(t, p, "tag.go", "package tag\nimport _ \"embed\"\n//go:embed level.txt\nvar level string")
	save(t, p, "level.txt", "#")
	save(t, p, "server/main.go", "package main\nimport _ \"example.com/tag\"")
	p, err := project.Open(t.Context(), p.Dir)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestTheScriptGoesAfterThePrologueAndBeforeThePagesOwn(t *testing.T) {
	for _, page := range []string{
		"|",
		"|<script src=a.js></script>",
		"\ufeff<!-- <head> -->\n<!DOCTYPE html>\n<HTML lang=en><head>\n<meta charset=utf-8>|<title>",
		"<!doctype html>|<header><meta>",
	} {
		before, after, _ := strings.Cut(page, "|")
		want := before + `<script src="/_entrain/dev.js" data-version="v"></script>` + after
		if got := string(withScript([]byte(before+after), "v")); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestFilesAreServedAndTheRestGoesToTheServer(t *testing.T) {
	p := newProject(t)
	save(t, p, "client/static/style.css", "body{}")
	save(t, p, "client/static/help/index.html", "<p>help")
	save(t, p, "client/static/.env", "secret")
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "server: ", r.Host, r.URL)
	}))
	defer backend.Close()
	s, err := newSite(p, Options{Page: Page{Link: "rough"}})
	if err != nil {
		t.Fatal(err)
	}
	expect := func(path, want string) {
		t.Helper()
		w := httptest.NewRecorder()
		s.ServeHTTP(w, httptest.NewRequest(http.MethodGet, "http://127.0.0.1:8080"+path, nil))
		if !strings.Contains(w.Body.String(), want) {
			t.Errorf("%s: want %q in %q", path, want, w.Body)
		}
	}
	expect("/", "<title>entrain dev")
	expect("/entrain/rooms", "not running")

	address, _ := url.Parse(backend.URL)
	s.update(func(st *state) { *st = state{Version: "one", wasm: []byte("\x00asm"), backend: address} })
	expect("/?room=a", `data-version="one"></script><title>`+p.Name())
	expect("/game.wasm", "\x00asm")
	expect("/wasm_exec.js", "globalThis.Go")
	expect("/wasm_exec.js", `runIfAsked(["game.wasm"])`)
	expect("/_entrain/dev.js", `"link":"rough"`)
	expect("/style.css", "body{}")
	expect("/help?a=1", `href="/help/?a=1"`)
	expect("/help/", "</script><p>help")
	expect("/.env", "server: ")
	expect("/entrain/rooms?kind=a", "server: 127.0.0.1:8080/entrain/rooms?kind=a")
}

func TestOnlyWhatABuildReadsCountsAsAChange(t *testing.T) {
	p := newProject(t)
	builds := []project.Build{{Folder: project.Server, Target: project.Native}}
	w := newWatcher(p)
	follow := func(failed bool) { w.follow(t.Context(), builds, nil, time.Now().Add(time.Hour), failed) }
	expect := func(what string, want change) {
		t.Helper()
		synctest.Test(t, func(t *testing.T) {
			if got := w.poll(); got != want {
				t.Errorf("%s: change %d, want %d", what, got, want)
			}
		})
	}
	follow(false)
	expect("at first", noChange)
	for name, want := range map[string]change{
		"new.go": codeChanged, "level.txt": codeChanged, "client/static/a/b.css": pageChanged,
		"tag_test.go": noChange, ".#tag.go": noChange, "notes.txt": noChange, "data/match.replay": noChange, "other/other.go": noChange,
	} {
		save(t, p, name, "package tag")
		expect(name, want)
	}

	save(t, p, "new.go", "package tag // saved during a build")
	follow(false)
	expect("an edit during a build", codeChanged)

	// Its time is older than the build, as that of a file that is moved back.
	save(t, p, "moved.go", "package tag")
	follow(false)
	expect("a file that appeared during a build", codeChanged)

	follow(true)
	expect("after a failed build", noChange)
	save(t, p, "other/other.go", "package other")
	expect("a fix in a package that was not reached", codeChanged)
}

func TestATakenPortIsNamedWithTheWayOut(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	_, err = listen(taken.Addr().String())
	want := fmt.Sprintf("port %d is already in use", taken.Addr().(*net.TCPAddr).Port)
	if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "--port") {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestTheServersOutputIsPassedOnWithoutItsAddress(t *testing.T) {
	var out strings.Builder
	listening := make(chan *url.URL, 1)
	relay(strings.NewReader("one\ntwo Listening on http://127.0.0.1:9/\nthree"), &out, listening)
	if u := <-listening; u.Host != "127.0.0.1:9" || out.String() != "one\ntwo three" {
		t.Errorf("got %v and %q", u, out.String())
	}
}
