// Package join is the exchange that turns a page's URL into a room and the
// ways to reach it. Both directions are forms, as package web sends them:
//
//	POST entrain/join?<the page's query>    hello, and route when resuming
//	200                                     route, url, udp, key, webrtc, hello, and any number of peer
//
// A client in a queue is answered with wait and notice in place of a room, and asks again at once:
//
//	POST entrain/wait?<the page's query>    hello, wait
package join

import (
	"encoding/hex"
	"net/url"

	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/transport"
)

// AdviceField is the field by which a join asks what is wrong with the server's set-up. The answer has it once for each fault.
const AdviceField = "advice"

// The endpoints, relative to the page.
const (
	Folder     = "entrain/"
	PathJoin   = Folder + "join"
	PathWait   = Folder + "wait"
	PathRooms  = Folder + "rooms"
	PathCode   = Folder + "code"
	PathWS     = Folder + "ws"
	PathWebRTC = Folder + "webrtc"
)

// A Request asks for a room.
type Request struct {
	Hello []byte
	Route string // if not empty, the room that the client is returning to
	Wait  string // of the last answer
}

// A Node says how to reach one server process.
type Node struct {
	URL    string // the folder of its page; empty for the server that was asked
	UDP    string // host:port, where no host means the URL's; empty if UDP is off
	Key    []byte // the public key of the UDP listener
	WebRTC bool
}

// An Answer tells a client where its room is.
type Answer struct {
	Route string
	Node  Node
	Peers []string // the URLs of other nodes, to ask should that one go
	Hello []byte   // if not empty, a short one to dial with in place of the request's

	Wait   string // if not empty, the client is in a queue and has no room yet
	Notice []byte // then a packet for it
}

// MaxHello is the most bytes that a request's hello takes: enough for the longest ticket.
const MaxHello = 9<<10 + 128

// MaxPeers is the most that a client remembers.
const MaxPeers = 4

// maxWait bounds the text of a Wait.
const maxWait = 64

// Path returns the endpoint that takes the request.
func (r Request) Path() string {
	if r.Wait != "" {
		return PathWait
	}
	return PathJoin
}

// Form encodes the request.
func (r Request) Form() url.Values {
	form := url.Values{"hello": {string(r.Hello)}}
	if r.Route != "" {
		form.Set("route", r.Route)
	}
	if r.Wait != "" {
		form.Set("wait", r.Wait)
	}
	return form
}

// ParseRequest decodes a request. Its error is a refusal.
func ParseRequest(form url.Values) (Request, error) {
	r := Request{Hello: []byte(form.Get("hello")), Route: form.Get("route"), Wait: form.Get("wait")}
	if len(r.Hello) > MaxHello || len(r.Route) > transport.MaxRoute || len(r.Wait) > maxWait {
		return Request{}, web.Refusal("the hello, the route or the wait is too long")
	}
	return r, nil
}

// Form encodes the answer.
func (a Answer) Form() url.Values {
	form := url.Values{"route": {a.Route}}
	if a.Node.URL != "" {
		form.Set("url", a.Node.URL)
	}
	if a.Node.UDP != "" {
		form.Set("udp", a.Node.UDP)
		form.Set("key", hex.EncodeToString(a.Node.Key))
	}
	if a.Node.WebRTC {
		form.Set("webrtc", "1")
	}
	for _, peer := range a.Peers {
		form.Add("peer", peer)
	}
	if len(a.Hello) > 0 {
		form.Set("hello", hex.EncodeToString(a.Hello))
	}
	if a.Wait != "" {
		form.Set("wait", a.Wait)
		form.Set("notice", hex.EncodeToString(a.Notice))
	}
	return form
}

// ParseAnswer decodes an answer. Its error is a refusal.
func ParseAnswer(form url.Values) (Answer, error) {
	valid := form.Has("route")
	decode := func(name string) []byte {
		b, err := hex.DecodeString(form.Get(name))
		valid = valid && err == nil && len(b) <= transport.MaxHello
		return append([]byte(nil), b...)
	}
	a := Answer{
		Route: form.Get("route"),
		Node:  Node{URL: form.Get("url"), UDP: form.Get("udp"), Key: decode("key"), WebRTC: form.Has("webrtc")},
		Peers: form["peer"][:min(len(form["peer"]), MaxPeers)],
		Hello: decode("hello"), Wait: form.Get("wait"), Notice: decode("notice"),
	}
	if !valid || len(a.Route) > transport.MaxRoute || (a.Node.UDP == "") != (len(a.Node.Key) == 0) || a.Wait == "" && a.Notice != nil {
		return Answer{}, web.Refusal("the server's answer is malformed")
	}
	return a, nil
}
