//go:build e2e && unix

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/test/browsertest"
)

// keptGuestKey signed the guest's ticket in browser/testdata.
const keptGuestKey = "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f\n"

// keptByPage is a golden file of what a page leaves for its next load. Fragment is for a load of a new build.
type keptByPage struct {
	SessionStorage, LocalStorage json.RawMessage
	Fragment                     string
}

func TestE2EHostingAPageOpensWhatEachReleaseKeptInTheBrowser(t *testing.T) {
	t.Parallel()
	h, site := newHosting(t), httptest.NewServer(browsertest.Page(t, "./testdata/counting"))
	defer site.Close()
	data := h.sh.in(t.TempDir())
	data.write("guest-key", keptGuestKey)
	n, browser := h.node("-data", data.dir, "-guest-accounts", "-origins", site.Listener.Addr().String()), browsertest.Start(t)
	read := func(file, resume string) (kept keptByPage) {
		text := strings.NewReplacer("SERVER", n.page, "RESUME", resume).Replace(h.sh.read("browser/testdata/" + file))
		if err := json.Unmarshal([]byte(text), &kept); err != nil {
			t.Fatal(err)
		}
		return kept
	}
	open := func(address string, session, local json.RawMessage) *browsertest.Tab {
		const fill = `globalThis.server = %q; localStorage.clear(); Object.assign(sessionStorage, %s); Object.assign(localStorage, %s)`
		return browser.OpenWith(site.URL+"/"+address, browsertest.Preload(fmt.Sprintf(fill, n.page, session, local)))
	}
	takesSeat := func(what, file string, load func(keptByPage) *browsertest.Tab) {
		holder := n.join("world")
		h.untilPlaying(holder)
		defer load(read(file, holder.Resume())).Close()
		h.until("a page takes its seat by the "+what+" of "+file, func() bool { return errors.Is(holder.err, entrain.ErrReplaced) })
	}

	for file, account := range map[string]string{"format1.json": "guest:", "format2.json": "guest:ABCDEFGHIJKLMNOPQRSTUVWXYZ"} {
		takesSeat("sessionStorage", file, func(k keptByPage) *browsertest.Tab { return open("?room=world", k.SessionStorage, k.LocalStorage) })

		tab := open("?room="+file, []byte("{}"), read(file, "").LocalStorage)
		h.until("a page has the name and the account of "+file, func() bool {
			id := n.firstPlayer(file)
			return id.Name == "Ada" && strings.HasPrefix(id.Account, account)
		})
		tab.Close()
	}
	takesSeat("fragment", "format2.json", func(k keptByPage) *browsertest.Tab { return open("#"+k.Fragment, []byte("{}"), k.LocalStorage) })
}

func (n *hostNode) firstPlayer(room string) (id playerIdentity) {
	for _, r := range n.status().Rooms {
		if r.Name == room && len(r.Stats.Players) > 0 {
			return r.Stats.Players[0].Identity
		}
	}
	return id
}
