// Package join is the exchange that turns a page's URL into a room and the
// ways to reach it. Both directions are forms, as package web sends them:
//
//	POST entrain/join?<the page's query>    hello, and route when resuming
//	200                                     route, url, udp, key, webrtc, and any number of peer
package join

import (
	"encoding/hex"
	"net/url"

	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/transport"
)

// The endpoints, relative to the page.
const (
	Folder     = "entrain/"
	PathJoin   = Folder + "join"
	PathRooms  = Folder + "rooms"
	PathWS     = Folder + "ws"
	PathWebRTC = Folder + "webrtc"
)

// A Request asks for a room.
type Request struct {
	Hello []byte
	Route string // if not empty, the room that the client is returning to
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
}

// MaxPeers is the most that a client remembers.
const MaxPeers = 4

// Form encodes the request.
func (r Request) Form() url.Values {
	form := url.Values{"hello": {string(r.Hello)}}
	if r.Route != "" {
		form.Set("route", r.Route)
	}
	return form
}

// ParseRequest decodes a request. Its error is a refusal.
func ParseRequest(form url.Values) (Request, error) {
	r := Request{Hello: []byte(form.Get("hello")), Route: form.Get("route")}
	if len(r.Hello) > transport.MaxHello || len(r.Route) > transport.MaxRoute {
		return Request{}, web.Refusal("the hello or the route is too long")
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
	return form
}

// ParseAnswer decodes an answer. Its error is a refusal.
func ParseAnswer(form url.Values) (Answer, error) {
	key, err := hex.DecodeString(form.Get("key"))
	a := Answer{
		Route: form.Get("route"),
		Node:  Node{URL: form.Get("url"), UDP: form.Get("udp"), Key: key, WebRTC: form.Has("webrtc")},
		Peers: form["peer"][:min(len(form["peer"]), MaxPeers)],
	}
	if err != nil || !form.Has("route") || len(a.Route) > transport.MaxRoute || (a.Node.UDP == "") != (len(key) == 0) {
		return Answer{}, web.Refusal("the server's answer is malformed")
	}
	return a, nil
}
