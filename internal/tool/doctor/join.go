package doctor

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/entrain/entrain/internal/net/join"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

// probe is the hello that no server accepts. A join with it is answered with the node's transports, and opens no room.
var probe = []byte("entrain doctor")

func probeForm() url.Values {
	form := join.Request{Hello: probe}.Form()
	form.Set(join.AdviceField, "")
	return form
}

// maxAdvice bounds what is shown of a server's.
const maxAdvice = 8

// parseAnswer reads the reply to a probe's join.
func parseAnswer(r reply) (a join.Answer, advice []string, ok bool) {
	form, err := url.ParseQuery(r.body)
	if r.status != http.StatusOK || err != nil {
		return a, nil, false
	}
	a, err = join.ParseAnswer(form)
	advice = form[join.AdviceField]
	return a, advice[:min(len(advice), maxAdvice)], err == nil
}

func (e *exam) checkJoin(ctx context.Context) (node join.Node, advice []string, ok bool) {
	start, u := time.Now(), e.page.Link(join.PathJoin, nil)
	r, err := e.request(ctx, u, probeForm(), "")
	if err != nil {
		e.add("join", Fail, err.Error(), "a proxy in front has to pass a POST to "+u.Path)
		return node, nil, false
	}
	answer, advice, ok := parseAnswer(r)
	if !ok {
		found := u.Path + " " + r.describe()
		if r.status == http.StatusOK {
			found = u.Path + " answered, but not as a game server does"
		} else if reason, refused := strings.CutPrefix(r.body, "refused: "); refused {
			found = reason
		}
		e.add("join", Fail, found, fixJoin(r.status))
		return node, nil, false
	}
	e.add("join", OK, "a game server answered in "+since(start), "")
	return answer.Node, advice, true
}

func fixJoin(status int) string {
	switch {
	case status == http.StatusTooManyRequests:
		return "raise -address-requests, or name a proxy in front with -proxies, without which all its players share that limit"
	case status >= http.StatusInternalServerError:
		return "check that the server runs, and that a proxy in front passes requests to its -addr"
	case status/100 == 3:
		return "clients follow no redirect: give players the URL that it leads to"
	case status == http.StatusUnauthorized:
		return "clients pass no login of a proxy: use tickets to keep people out"
	}
	return "a proxy in front has to pass all of entrain/ beside the page to the server; the URL of a folder ends in /"
}

// checkOrigin asks each endpoint as the page would, since a proxy may treat each in its own way. It returns the
// server's advice, to which an Origin header may add.
func (e *exam) checkOrigin(ctx context.Context) (advice []string) {
	for _, path := range []string{join.PathJoin, join.PathWS, join.PathWebRTC} {
		r, err := e.request(ctx, e.page.Link(path, nil), probeForm(), e.Origin)
		if err != nil {
			e.add("origin", Fail, path+": "+err.Error(), "")
			return advice
		}
		if _, fix, refused := strings.Cut(r.body, web.NotAllowed); refused {
			fix = strings.TrimPrefix(fix, ": ")
			e.add("origin", Fail, path+" refuses pages from "+e.Origin, fix)
			return advice
		}
		if path == join.PathJoin {
			var ok bool
			_, advice, ok = parseAnswer(r)
			if !ok {
				e.add("origin", Fail, "for a page from "+e.Origin+", "+path+" "+r.describe(), "add the page to -origins, and see that no proxy in front refuses it")
				return nil
			}
		}
	}
	e.add("origin", OK, "pages from "+e.Origin+" may connect", "")
	return advice
}

// checkRoom asks for the room that the URL's query chooses, as a spectator who never arrives.
func (e *exam) checkRoom(ctx context.Context) join.Answer {
	query := e.page.Query()
	hello := wire.Hello{Spectator: true, Ticket: e.Ticket}
	if hello.Ticket == "" {
		hello.Ticket = query.Get("ticket")
	}
	for _, name := range []string{"ticket", "transport", "queue", "party"} { // others would be matched with one who never comes
		query.Del(name)
	}
	if e.client.Insecure && hello.Ticket != "" {
		e.add("room", Note, "not tried, since plain HTTP would expose the ticket", "")
		return join.Answer{}
	}
	a, err := e.askForRoom(ctx, query, hello)
	switch refused, _ := errors.AsType[*transport.RefusedError](err); {
	case refused != nil && hello.Ticket == "" && strings.Contains(refused.Reason, "ticket"):
		e.add("room", Note, "not tried: "+refused.Reason, "give one with --ticket-file, to try it and a cluster's other nodes")
	case refused != nil:
		e.add("room", Fail, "a player is told: "+refused.Reason, "")
	case err != nil:
		e.add("room", Fail, reasonOf(err), "see /readyz and the server's log: it may have lost NATS, its store or its sign-in provider")
	case a.Route == "":
		e.add("room", Note, "not tried, since the server speaks another wire version", "use the entrain command of the server's release")
	default:
		e.add("room", OK, "a player is sent to "+a.Route, "")
	}
	return a
}

// askForRoom asks again for a while after a failure that may pass, as a client does.
func (e *exam) askForRoom(ctx context.Context, query url.Values, hello wire.Hello) (join.Answer, error) {
	for end := time.Now().Add(web.Timeout); ; time.Sleep(time.Second / 2) {
		form, err := e.client.Post(ctx, e.page.Link(join.PathJoin, query), join.Request{Hello: hello.Encode()}.Form())
		if err == nil {
			return join.ParseAnswer(form)
		}
		if web.IsRefusal(err) || ctx.Err() != nil || time.Now().After(end) {
			return join.Answer{}, err
		}
	}
}

// reasonOf returns the text of err, without a refusal's prefix or a request's URL.
func reasonOf(err error) string {
	if refused, ok := errors.AsType[*transport.RefusedError](err); ok {
		return refused.Reason
	}
	if request, ok := errors.AsType[*url.Error](err); ok {
		return request.Err.Error()
	}
	return err.Error()
}
