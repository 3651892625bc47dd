//go:build e2e && linux

// Package deploy runs the manual's set-ups with real programs, each in a private network.
package deploy

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/examples/dots"
	"github.com/entrain/entrain/host"
	"github.com/entrain/entrain/internal/test/netns"
	"github.com/entrain/entrain/internal/tool/doctor"
	"github.com/entrain/entrain/transport/auto"
)

const (
	name = "play.example.com"
	// public is the address of every name. It is reserved for examples, and counts as one on the internet.
	public     = "198.51.100.1"
	nameServer = "127.0.0.1:8053"
	// asServer, in the environment, makes the test's program the server of dots.
	asServer = "DEPLOY_TEST_SERVER"
	patience = time.Minute
)

func TestMain(m *testing.M) {
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("udp", nameServer)
	}}
	if os.Getenv(asServer) != "" {
		host.Main(dots.Game, host.Config{})
		return
	}
	m.Run()
}

// A machine is a private network with a name server. Its players act only while the test waits in until.
type machine struct {
	*testing.T
	dir     string
	roots   []byte // PEM
	players []*entrain.Client[dots.World, dots.Input]
}

// enter returns nil in the parent process, as for netns.Enter.
func enter(t *testing.T) *machine {
	t.Parallel()
	if !netns.Enter(t) {
		return nil
	}
	m := &machine{T: t, dir: t.TempDir()}
	m.makeCertificate()
	m.start(nil, "pebble-challtestsrv", "-dns01", nameServer, "-defaultIPv4", public, "-defaultIPv6", "",
		"-http01", "", "-https01", "", "-tlsalpn01", "", "-management", "127.0.0.1:8055")
	m.until("names resolve", func() bool {
		_, err := net.LookupHost(name + ".")
		return err == nil
	})
	return m
}

func (m *machine) holdPublicAddress() {
	netns.Run(m.T, "ip", "address", "add", public+"/24", "dev", "eth0")
}

func (m *machine) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *machine) path(file string) string { return filepath.Join(m.dir, file) }

func (m *machine) write(file, text string) string {
	m.must(os.WriteFile(m.path(file), []byte(text), 0o600))
	return m.path(file)
}

// makeCertificate writes fullchain.pem and privkey.pem, and trusts them.
func (m *machine) makeCertificate() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	m.must(err)
	template := &x509.Certificate{
		DNSNames: []string{name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
	}
	template.Subject.CommonName = name
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	m.must(err)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	m.must(err)
	m.roots = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	m.write("fullchain.pem", string(m.roots))
	m.write("privkey.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))
}

// fromManual returns the group of a pattern that a page of the manual matches.
func (m *machine) fromManual(page, pattern string) string {
	m.Helper()
	text, err := os.ReadFile("../../docs/" + page)
	m.must(err)
	found := regexp.MustCompile(pattern).FindSubmatch(text)
	if found == nil {
		m.Fatalf("%s has nothing like %s", page, pattern)
	}
	return string(found[1])
}

// A process ends with the test.
type process struct {
	*machine
	cmd     *exec.Cmd
	logFile string
}

func (m *machine) start(env []string, program string, args ...string) *process {
	m.Helper()
	log, err := os.CreateTemp(m.dir, "log")
	m.must(err)
	defer log.Close()
	p := &process{m, exec.Command(program, args...), log.Name()}
	p.cmd.Env, p.cmd.Stdout, p.cmd.Stderr = append(os.Environ(), env...), log, log
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	m.must(p.cmd.Start())
	m.Cleanup(func() {
		_ = p.cmd.Process.Kill()
		_ = p.cmd.Wait()
		if m.Failed() {
			m.Logf("%s:\n%s", p.cmd, p.log())
		}
	})
	return p
}

func (p *process) log() string {
	text, _ := os.ReadFile(p.logFile)
	return string(text)
}

func (p *process) await(text string) {
	p.Helper()
	p.until("the log has "+text, func() bool { return strings.Contains(p.log(), text) })
}

func (p *process) wantNoWarning() {
	p.Helper()
	if regexp.MustCompile(`level=(WARN|ERROR)`).MatchString(p.log()) {
		p.Error("the server has logged a warning")
	}
}

// stop demands a clean exit.
func (p *process) stop() {
	p.Helper()
	p.must(p.cmd.Process.Signal(os.Interrupt))
	p.must(p.cmd.Wait())
}

// server starts the game's server, with a home folder in the machine's.
func (m *machine) server(flags string, env ...string) *process {
	m.Helper()
	self, err := os.Executable()
	m.must(err)
	env = append(env, asServer+"=1", "HOME="+m.dir, "XDG_CONFIG_HOME=", "SSL_CERT_FILE="+m.path("fullchain.pem"), "HTTPS_PROXY=", "https_proxy=")
	p := m.start(env, self, strings.Fields(flags)...)
	p.await("Listening on")
	return p
}

func (m *machine) until(what string, ok func() bool) {
	m.Helper()
	for deadline := time.Now().Add(patience); !ok(); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			m.Fatal("timed out waiting until " + what)
		}
		for _, p := range m.players {
			m.must(p.Update(time.Now()))
		}
	}
}

func (m *machine) awaitPort(address string) {
	m.Helper()
	m.until(address+" is open", func() bool {
		c, err := net.Dial("tcp", address)
		return err == nil && c.Close() == nil
	})
}

// play returns once a native player plays.
func (m *machine) play(url string) {
	m.Helper()
	c, err := entrain.NewClient(dots.Game, auto.DialConfig{RootCAs: m.roots}.Dialer(url), entrain.ClientConfig{})
	m.must(err)
	m.players = append(m.players, c)
	m.Cleanup(func() { _ = c.Close() })
	m.until("a player of "+url+" plays", func() bool { return c.Status() == entrain.Playing })
}

func (m *machine) get(client *http.Client, url string) string {
	m.Helper()
	reply, err := client.Get(url)
	m.must(err)
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	m.must(err)
	return string(text)
}

func (m *machine) metrics(admin string) string {
	m.Helper()
	return m.get(&http.Client{Transport: &http.Transport{DisableKeepAlives: true}}, "http://"+admin+"/metrics")
}

// wantTransports waits for as many players as are expected, and checks what they use.
func (m *machine) wantTransports(admin string, udp, webrtc, ws int) {
	m.Helper()
	var metrics string
	m.until("all players are there", func() bool {
		metrics = m.metrics(admin)
		return strings.Contains(metrics, fmt.Sprintf("entrain_players{kind=\"\",state=\"connected\"} %d\n", udp+webrtc+ws))
	})
	for transport, want := range map[string]int{"udp": udp, "webrtc": webrtc, "ws": ws} {
		if line := fmt.Sprintf("entrain_transport_players{kind=\"\",transport=%q} %d\n", transport, want); !strings.Contains(metrics, line) {
			m.Errorf("want %sin %s", line, regexp.MustCompile(`(?m)^entrain_transport.*`).FindAllString(metrics, -1))
		}
	}
}

func (m *machine) wantFaults(url string, want ...string) []doctor.Finding {
	m.Helper()
	return m.wantFaultsWith(doctor.Config{URL: url}, want...)
}

// wantFaultsWith runs the doctor. Each of want is a check that fails, a colon, and a part of what it says. No other may fail.
func (m *machine) wantFaultsWith(c doctor.Config, want ...string) []doctor.Finding {
	m.Helper()
	c.RootCAs = m.roots
	findings, err := doctor.Examine(m.Context(), c)
	m.must(err)
	var unexpected []doctor.Finding
	for _, f := range findings {
		i := slices.IndexFunc(want, func(fault string) bool {
			check, part, _ := strings.Cut(fault, ": ")
			return f.Check == check && strings.Contains(f.Found+" "+f.Fix, part)
		})
		if f.Result == doctor.Fail && i < 0 {
			unexpected = append(unexpected, f)
		} else if f.Result == doctor.Fail {
			want = slices.Delete(want, i, i+1)
		}
	}
	if len(want)+len(unexpected) > 0 {
		m.Errorf("%s: the doctor missed %q, and found %+v", c.URL, want, unexpected)
	}
	return findings
}

// wantResults demands a result of the first of each check.
func (m *machine) wantResults(findings []doctor.Finding, want doctor.Result, checks string) {
	m.Helper()
	for check := range strings.FieldsSeq(checks) {
		if i := slices.IndexFunc(findings, func(f doctor.Finding) bool { return f.Check == check }); i < 0 || findings[i].Result != want {
			m.Errorf("%s is not %s in %+v", check, want, findings)
		}
	}
}
