// Package doctor tries a server as a player would, and says what is wrong and how to fix it.
//
// It knows no game. On each transport it sends a hello that no server accepts, and waits for the
// farewell. That shows that packets pass both ways, and needs neither a ticket nor a seat.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/entrain/entrain/internal/net/join"
	"github.com/entrain/entrain/internal/net/web"
)

// A Config says what to try.
type Config struct {
	URL     string // of the page, whose query chooses a room
	Origin  string // the URL of a page that is served elsewhere; empty means URL
	Ticket  string
	RootCAs []byte // PEM; replaces the system's roots
}

// A Result is how a check went.
type Result string

// The results. Only Fail is a fault.
const (
	OK   Result = "ok"
	Note Result = "note" // something that was not tried, or that may be meant
	Fail Result = "fail"
)

// A Finding is the outcome of one check. Its texts are single lines of printable characters.
type Finding struct {
	Node   string `json:"node"` // the URL
	Check  string `json:"check"`
	Result Result `json:"result"`
	Found  string `json:"found"`
	Fix    string `json:"fix,omitempty"`
}

// Examine tries the server at a URL, and the other nodes that it sends players to. It
// returns an error only if c is wrong or ctx has ended.
func Examine(ctx context.Context, c Config) ([]Finding, error) {
	page, err := web.ParseURL(c.URL)
	if err != nil {
		return nil, err
	}
	if _, err := (web.Client{RootCAs: c.RootCAs}).HTTP(page); err != nil {
		return nil, err
	}
	origin, err := web.ParseURL(cmp.Or(c.Origin, c.URL))
	if err != nil {
		return nil, err
	}
	c.Origin = originOf(origin)
	first := newExam(c, page)
	var room join.Answer
	if node, ok := first.reach(ctx); ok {
		room = first.checkRoom(ctx)
		first.checkTransports(ctx, node)
	}
	findings, seen := first.findings, []string{page.Home()}
	for _, address := range append([]string{room.Node.URL}, room.Peers...) {
		other, err := web.ParseURL(address)
		other = other.Folder()
		if err != nil || slices.Contains(seen, other.Home()) {
			continue
		}
		seen = append(seen, other.Home())
		e := newExam(c, other)
		if node, ok := e.reach(ctx); ok {
			e.checkTransports(ctx, node)
		} else {
			e.add("cluster", Fail, "players are sent to this node", "give it a -url at which they reach it")
		}
		findings = append(findings, e.findings...)
	}
	return findings, ctx.Err()
}

// An exam is that of one node.
type exam struct {
	Config
	page     web.URL
	client   web.Client // for requests that hold no secret
	findings []Finding
}

func newExam(c Config, page web.URL) *exam {
	return &exam{Config: c, page: page, client: web.Client{RootCAs: c.RootCAs}}
}

// reach makes the checks over HTTP, and returns what the node offers if it answers.
func (e *exam) reach(ctx context.Context) (join.Node, bool) {
	if !e.checkPage(ctx) {
		return join.Node{}, false
	}
	node, advice, ok := e.checkJoin(ctx)
	if !ok {
		return node, false
	}
	for _, text := range e.checkOrigin(ctx) {
		if !slices.Contains(advice, text) {
			advice = append(advice, text)
		}
	}
	for _, text := range advice {
		found, fix, _ := strings.Cut(text, ": ")
		e.add("settings", Fail, found, fix)
	}
	return node, true
}

func (e *exam) add(check string, r Result, found, fix string) {
	e.findings = append(e.findings, e.finding(check, r, found, fix))
}

func (e *exam) finding(check string, r Result, found, fix string) Finding {
	return Finding{printable(e.page.Scheme + "://" + e.page.Host + e.page.Link("", nil).Path), check, r, printable(found), printable(fix)}
}

// printable keeps what a server says from steering a terminal, or filling it.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, fmt.Sprintf("%.500s", text))
}

// originOf returns what a browser sends as the Origin of a page.
func originOf(page web.URL) string {
	return strings.ToLower(page.Scheme + "://" + strings.TrimSuffix(page.Host, web.UsualPort(page.Scheme)))
}

// since returns a time for a finding.
func since(start time.Time) string { return fmt.Sprint(time.Since(start).Milliseconds(), " ms") }
