package admin

import (
	"context"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestProfilesAreServedOnTheirOwnMuxAlone(t *testing.T) {
	mux := http.NewServeMux()
	handleProfiles(mux)
	gone, cancel := context.WithCancel(t.Context()) // so that nothing is sampled for long
	cancel()
	for target, want := range map[string]string{
		"": "<!doctype html>", "heap?gc=1": "\x1f\x8b", "goroutine?debug=1": "goroutine profile", "profile": "\x1f\x8b", "trace": "go 1.",
		"other": "404", "heap?seconds=5": "only profile and trace", "profile?seconds=999": "seconds must be",
	} {
		w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(gone, http.MethodGet, "/debug/pprof/"+target, nil)
		if _, pattern := http.DefaultServeMux.Handler(r); pattern != "" {
			t.Errorf("the default mux has %s", pattern)
		}
		mux.ServeHTTP(w, r)
		if !strings.HasPrefix(w.Body.String(), want) {
			t.Errorf("%s gave %.40q, want %q", target, w.Body, want)
		}
	}
}
