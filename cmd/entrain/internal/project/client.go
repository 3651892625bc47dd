package project

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
)

// Manifest is the file that makes a folder an npm project.
const Manifest = "package.json"

// ClientFolder is where the browser's client is, relative to the game's folder.
func (p *Project) ClientFolder() string { return cmp.Or(p.client, Client) }

// ClientDir is the absolute path of ClientFolder.
func (p *Project) ClientDir() string { return filepath.Join(p.Dir, p.ClientFolder()) }

// UseClient puts another folder in the place of Client. A relative one is looked for in the game's folder,
// and then in the working folder. The empty name changes nothing.
func (p *Project) UseClient(folder string) error {
	if folder == "" {
		return nil
	}
	dir := filepath.Join(p.Dir, folder)
	if _, err := os.Stat(dir); err != nil || filepath.IsAbs(folder) {
		dir, _ = filepath.Abs(folder) // without a working folder, nothing is found there
	}
	if len(goFiles(dir)) == 0 && !hasManifest(dir) {
		return fmt.Errorf("--client %s is not a folder with Go files or a %s, in %s or here", folder, Manifest, p.Name())
	}
	var err error
	p.client, err = filepath.Rel(p.Dir, dir)
	return err
}

// HasVitePage reports whether the client is an npm project. One that has Go files too is a Go client.
func (p *Project) HasVitePage() bool { return hasManifest(p.ClientDir()) && !p.Has(p.ClientFolder()) }

func hasManifest(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, Manifest))
	return err == nil
}
