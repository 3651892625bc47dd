package web

import (
	"context"
	"errors"
	"net/netip"
	"net/url"
	"strings"
	"syscall/js"
)

// resolve parses raw, relative to the page or worker if there is one. It returns
// the zero URL if raw is malformed.
func resolve(raw string) URL {
	var base, parsed js.Value
	if location := js.Global().Get("location"); location.Truthy() {
		base = location.Get("href")
	}
	if Try(func() { parsed = js.Global().Get("URL").New(raw, base) }) != nil {
		return URL{}
	}
	part := func(name string) string { return parsed.Get(name).String() }
	u := URL{
		Scheme: strings.TrimSuffix(part("protocol"), ":"), Host: part("host"),
		Hostname:  strings.TrimSuffix(strings.TrimPrefix(part("hostname"), "["), "]"),
		authority: part("host"), Path: part("pathname"), query: strings.TrimPrefix(part("search"), "?"),
	}
	if user := part("username") + ":" + part("password"); user != ":" {
		u.authority = user + "@" + u.Host
	}
	return u
}

// Check returns a refusal if secrets must not be sent to u. A page that came
// over plain HTTP may talk to its own host, which could read them anyway.
func (c Client) Check(u URL) error {
	host := u.Hostname
	addr, _ := netip.ParseAddr(host)
	own := resolve("")
	if c.Insecure || u.Scheme == "https" || nearby(addr) || host == "localhost" ||
		own.Scheme == "http" && own.Hostname == host {
		return nil
	}
	return unproven(host)
}

// Post sends a form to u and returns the form that answers it.
func (c Client) Post(ctx context.Context, u URL, form url.Values) (url.Values, error) {
	if err := c.Check(u); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	abort := js.Global().Get("AbortController").New()
	defer context.AfterFunc(ctx, func() { abort.Call("abort") })()

	reply, err := Await(ctx, js.Global().Call("fetch", u.String(), map[string]any{
		"method": "POST", "body": encode(form), "redirect": "error", "signal": abort.Get("signal"),
	}))
	if err != nil {
		return nil, errors.New("cannot reach " + u.Host + ": " + err.Error())
	}
	body, err := Await(ctx, reply.Call("text"))
	if err != nil {
		return nil, err
	}
	return parseReply(u, reply.Get("status").Int(), body.String())
}
