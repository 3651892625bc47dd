package doctor

import (
	"context"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
	"unicode"
)

func TestWhatIsNoGameServerIsNamed(t *testing.T) {
	answering := func(status int, body string) string {
		s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}))
		t.Cleanup(s.Close)
		return s.URL
	}
	untrusted := httptest.NewTLSServer(http.NotFoundHandler())
	defer untrusted.Close()
	for url, want := range map[string]string{
		answering(200, "<html>"):                                "join: /entrain/join answered, but not as a game server does",
		answering(401, ""):                                      "clients pass no login",
		answering(429, ""):                                      "-address-requests",
		answering(403, "refused: \x1b[2Jno\nok"):                "join: ?[2Jno?ok",
		strings.Replace(answering(200, ""), "http", "https", 1): "tls: the port speaks plain HTTP",
		untrusted.URL:                                           "--ca",
	} {
		findings, err := Examine(t.Context(), Config{URL: url})
		if err != nil {
			t.Fatal(err)
		}
		if f := findings[len(findings)-1]; f.Result != Fail || !strings.Contains(f.Check+": "+f.Found+" "+f.Fix, want) {
			t.Errorf("got %+v, want %q", f, want)
		}
	}
}

func TestAnInterruptedExamHasNoVerdict(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { cancel() }))
	defer s.Close()
	if _, err := Examine(ctx, Config{URL: s.URL}); err == nil {
		t.Error("there is no error")
	}
}

func TestACertificateFailsOnceItShouldHaveBeenRenewed(t *testing.T) {
	const day = 24 * time.Hour
	now := time.Unix(1e9, 0)
	for c, want := range map[[2]time.Duration]Result{
		{90 * day, 29 * day}: OK, {90 * day, 13 * day}: Fail, {398 * day, 20 * day}: OK, {6 * day, 2 * day}: OK, {6 * day, day / 2}: Fail,
	} {
		var e exam
		e.checkExpiry(&x509.Certificate{NotBefore: now.Add(c[1] - c[0]), NotAfter: now.Add(c[1])}, now)
		if e.findings[0].Result != want {
			t.Errorf("with a life of %v and %v left: %+v", c[0], c[1], e.findings[0])
		}
	}
}

// Whatever a server says, it makes one printable line.
func FuzzReplies(f *testing.F) {
	f.Add("entrain=1&route=&udp=:1&key=00&advice=a:+b%0A")
	f.Add(bareOffer + "a=candidate:1 1 udp 1 ::1 9 typ host\r\na=candidate:1\r\n")
	f.Fuzz(func(t *testing.T, body string) {
		answer, advice, _ := parseAnswer(reply{status: http.StatusOK, body: body})
		line := printable(fmt.Sprint(answer, advice, parseCandidates(body)))
		if len(advice) > maxAdvice || strings.ContainsFunc(line, unicode.IsControl) {
			t.Errorf("%d pieces of advice, and the line %q", len(advice), line)
		}
	})
}
