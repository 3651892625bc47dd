//go:build !js

package web

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

// What is judged fit for a secret is the parsed address, and what is dialled is its
// text, so the two must name one server.
func FuzzParseURL(f *testing.F) {
	for _, seed := range []string{"localhost:8080", "wss://a.test/x?room=1#y", "http://a:b%40@c/d%2Fe/..", "http://[fe80::1%25e]:1/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		u, err := ParseURL(raw)
		if err != nil {
			if !IsRefusal(err) {
				t.Fatalf("the error %v is no refusal", err)
			}
			return
		}
		for _, to := range []URL{u, u.Link("to", u.Query()), u.Folder().Link("to", nil)} {
			dialled, err := url.Parse(to.String())
			if err != nil || dialled.Scheme != u.Scheme || dialled.Host != u.Host || dialled.Hostname() != u.Hostname {
				t.Fatalf("%+v is dialled as %q: %v", u, to, err)
			}
		}
	})
}

func FuzzExchange(f *testing.F) {
	f.Add("entrain=1&hello=%00a&route=x", "https://a.test", 200)
	f.Add("refused: no\xff", "null", 403)
	f.Fuzz(func(t *testing.T, body, origin string, status int) {
		if _, err := parseReply(URL{}, status, body); err == nil && (status != http.StatusOK || len(body) > MaxBody) || err != nil && !utf8.ValidString(err.Error()) {
			t.Fatalf("as a reply it gives %v", err)
		}
		r := httptest.NewRequest(http.MethodPost, "http://a.test/", strings.NewReader(body))
		r.Header.Set("Origin", origin)
		if CheckOrigin(r, []string{"*.a.test"}) == nil && origin != "" && !strings.HasSuffix(strings.ToUpper(origin), "A.TEST") {
			t.Fatal("another site's page is let in")
		}
		form, err := ReadForm(httptest.NewRecorder(), r)
		if err != nil {
			return
		}
		form.Del(versionField)
		w := httptest.NewRecorder()
		Reply(w, form, nil)
		back, err := parseReply(URL{}, w.Code, w.Body.String())
		back.Del(versionField)
		if w.Body.Len() <= MaxBody && (err != nil || !maps.EqualFunc(back, form, slices.Equal)) {
			t.Fatalf("%q comes back as %q: %v", form, back, err)
		}
	})
}

func FuzzValuesAreEncodedAsTheLibraryDoes(f *testing.F) {
	f.Add("z=1&a+b=%00%FF&m&a+b=2&=")
	f.Fuzz(func(t *testing.T, text string) {
		values, _ := url.ParseQuery(text)
		if got := encodeValues(values); got != values.Encode() {
			t.Errorf("got %q, want %q", got, values.Encode())
		}
	})
}
