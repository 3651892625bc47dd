package admin

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
	"time"
)

// maxSampling fits within the write timeout of the admin address.
const maxSampling = 240 * time.Second

// handleProfiles serves what `go tool pprof` and `go tool trace` fetch. Package
// net/http/pprof would too, but importing it also puts the profiles on
// [http.DefaultServeMux], which a game may be serving to the public.
func handleProfiles(mux *http.ServeMux) {
	mux.HandleFunc("GET /debug/pprof/{$}", listProfiles)
	mux.HandleFunc("GET /debug/pprof/{name}", serveProfile)
	mux.Handle("GET /debug/pprof/profile", sampler{"30", pprof.StartCPUProfile, pprof.StopCPUProfile})
	mux.Handle("GET /debug/pprof/trace", sampler{"1", trace.Start, trace.Stop})
}

func listProfiles(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	fmt.Fprintln(w, `<!doctype html><title>Profiles</title><ul><li><a href="profile">profile</a><li><a href="trace">trace</a>`)
	for _, p := range pprof.Profiles() {
		fmt.Fprintf(w, `<li><a href="%[1]s?debug=1">%[1]s</a>`+"\n", p.Name())
	}
}

func serveProfile(w http.ResponseWriter, r *http.Request) {
	p := pprof.Lookup(r.PathValue("name"))
	switch {
	case p == nil:
		http.NotFound(w, r)
		return
	case r.FormValue("seconds") != "":
		http.Error(w, "only profile and trace take seconds: fetch this one twice, and give the first to -diff_base", http.StatusBadRequest)
		return
	case r.FormValue("gc") == "1":
		runtime.GC()
	}
	debug, _ := strconv.Atoi(r.FormValue("debug")) // anything but a number means the binary form
	_ = p.WriteTo(w, debug)                        // the client has gone
}

// A sampler is a profile that is taken over some seconds.
type sampler struct {
	seconds string // by default
	start   func(io.Writer) error
	stop    func()
}

func (s sampler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	d, err := time.ParseDuration(cmp.Or(r.FormValue("seconds"), s.seconds) + "s")
	if err != nil || d <= 0 || d > maxSampling {
		http.Error(w, fmt.Sprint("seconds must be above 0 and at most ", maxSampling.Seconds()), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	if err := s.start(w); err != nil {
		http.Error(w, err.Error(), http.StatusConflict)
		return
	}
	defer s.stop()
	select {
	case <-time.After(d):
	case <-r.Context().Done():
	}
}
