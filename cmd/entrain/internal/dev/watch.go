package dev

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/entrain/entrain/cmd/entrain/internal/project"
)

const (
	pollInterval = 100 * time.Millisecond
	settleTime   = 30 * time.Millisecond // lets an editor finish saving
	maxSettles   = 20
)

type change int

const (
	noChange change = iota
	pageChanged
	codeChanged
)

// A watcher polls the files that a game is made of. That works with every editor,
// and on shared and container file systems, which send no notifications.
type watcher struct {
	project        *project.Project
	folders, files []string // what the last build read
	code, page     stamps
}

type stamps map[string]stamp

type stamp struct{ modified, size int64 }

func (s stamps) add(path string) {
	if info, err := os.Stat(path); err == nil {
		s[path] = stamp{info.ModTime().UnixNano(), info.Size()}
	}
}

func newWatcher(p *project.Project) *watcher {
	w := &watcher{project: p}
	w.code, w.page = w.scan()
	return w
}

func (w *watcher) scan() (code, page stamps) {
	code, page = stamps{}, stamps{}
	for _, folder := range w.folders {
		entries, _ := os.ReadDir(folder) // a folder that has gone has no files
		for _, e := range entries {
			if project.IsSource(e.Name()) {
				code.add(filepath.Join(folder, e.Name()))
			}
		}
	}
	for _, file := range w.files {
		code.add(file)
	}
	names, _ := w.project.StaticFiles() // those that can be read are enough
	for _, name := range names {
		page.add(filepath.Join(w.project.Static(), name))
	}
	return code, page
}

// poll reports what has changed since it last did, once the files are still.
func (w *watcher) poll() change {
	found := noChange
	for range maxSettles {
		code, page := w.scan()
		switch {
		case !maps.Equal(code, w.code):
			found = codeChanged
		case !maps.Equal(page, w.page):
			found = max(found, pageChanged)
		default:
			return found
		}
		w.code, w.page = code, page
		time.Sleep(settleTime)
	}
	return found
}

// follow watches what a build that began at the given time has read, and some
// more files. If it failed, the fix may be in a package that it never reached, so
// that is the whole module.
func (w *watcher) follow(ctx context.Context, builds []project.Build, more []string, began time.Time, failed bool) {
	folders, files := make([][]string, len(builds)), make([][]string, len(builds))
	var wg sync.WaitGroup
	for i, b := range builds {
		wg.Go(func() { folders[i], files[i] = w.project.Sources(ctx, b) })
	}
	wg.Wait()
	watched, _ := w.scan()
	w.folders, w.files = slices.Concat(folders...), append(slices.Concat(files...), more...)
	if failed {
		w.folders = append(w.folders, packageFolders(w.project.Root())...)
	}
	slices.Sort(w.folders)
	w.folders = slices.Compact(w.folders)

	// What was edited during the build has to look changed to the next poll.
	code, _ := w.scan()
	for path, now := range code {
		_, appeared := watched[path] // unless it is known; a file that is moved keeps its time
		if before, known := w.code[path]; known {
			code[path] = before
		} else if appeared || now.modified >= began.UnixNano() {
			delete(code, path)
		}
	}
	for path, before := range w.code {
		if _, err := os.Stat(path); err != nil {
			code[path] = before
		}
	}
	w.code = code
}

// packageFolders returns root and the folders below it that may hold packages.
func packageFolders(root string) (folders []string) {
	_ = filepath.WalkDir(root, func(path string, e fs.DirEntry, err error) error {
		if err != nil || !e.IsDir() {
			return nil
		}
		if name := e.Name(); path != root && (strings.ContainsAny(name[:1], "._") || name == "node_modules" || name == "testdata" || name == "vendor") {
			return fs.SkipDir
		}
		folders = append(folders, path)
		return nil
	})
	return folders
}
