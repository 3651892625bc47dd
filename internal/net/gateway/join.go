package gateway

import (
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/entrain/entrain/internal/net/join"
	"github.com/entrain/entrain/internal/net/web"
)

// A Request is a client asking for a room.
type Request struct {
	Query  url.Values // of the URL that the client was given
	Route  string     // if not empty, the room that the client is returning to
	Wait   string     // if not empty, as in the last answer to a client in a queue
	Hello  []byte     // as given to Dial
	Remote netip.AddrPort
}

// An Answer sends a client to a room.
type Answer struct {
	Route string
	Node  *Node    // nil means this one
	Peers []string // the URLs of other nodes

	// These are as in a [join.Answer].
	Hello, Notice []byte
	Wait          string
}

func (g *Gateway) serveJoin(w http.ResponseWriter, r *http.Request) {
	form, err := web.ReadForm(w, r)
	if err != nil {
		web.Reply(w, nil, err)
		return
	}
	var advice []string
	if g.config.Advise != nil {
		advice = g.config.Advise(r)
	}
	answer, err := g.answer(r, form)
	reply := answer.Form()
	if form.Has(join.AdviceField) {
		reply[join.AdviceField] = advice
	}
	web.Reply(w, reply, err)
}

func (g *Gateway) answer(r *http.Request, form url.Values) (join.Answer, error) {
	req, err := join.ParseRequest(form)
	if err == nil && !strings.HasSuffix(r.URL.Path, req.Path()) {
		err = web.Refusal("the request belongs at " + req.Path())
	}
	if err != nil || g.config.Join == nil {
		return join.Answer{Node: g.node}, err
	}
	a, err := g.config.Join(r.Context(), Request{Query: web.ParseQuery(r.URL.RawQuery), Route: req.Route, Wait: req.Wait, Hello: req.Hello, Remote: g.remote(r)})
	if a.Node == nil {
		a.Node = &g.node
	}
	return join.Answer{Route: a.Route, Node: *a.Node, Peers: a.Peers, Hello: a.Hello, Wait: a.Wait, Notice: a.Notice}, err
}
