//go:build e2e

// Package natstest runs a NATS server inside a test.
package natstest

import (
	"net"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// A Server has JetStream, listens on loopback, and stops when its test ends.
type Server struct {
	t       testing.TB
	port    int
	dir     string
	running *server.Server
}

// Start returns a running server.
func Start(t testing.TB) *Server {
	s := &Server{t: t, port: server.RANDOM_PORT, dir: t.TempDir()}
	s.Restart()
	t.Cleanup(s.Stop)
	return s
}

// Addr is the server's host and port.
func (s *Server) Addr() string {
	return (&net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: s.port}).String()
}

// URL is for clients.
func (s *Server) URL() string { return "nats://" + s.Addr() }

// Stop stops the server, if it is running.
func (s *Server) Stop() {
	s.running.Shutdown()
	s.running.WaitForShutdown()
}

// Wipe makes a stopped server forget everything.
func (s *Server) Wipe() {
	s.dir = s.t.TempDir()
	s.t.Cleanup(s.Stop) // before the folder is removed
}

// Restart starts a stopped server on the same port.
func (s *Server) Restart() {
	s.t.Helper()
	var err error
	s.running, err = server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: s.port, JetStream: true, StoreDir: s.dir, NoLog: true, NoSigs: true,
	})
	if err != nil {
		s.t.Fatal(err)
	}
	s.running.Start()
	if !s.running.ReadyForConnections(30 * time.Second) {
		s.t.Fatal("NATS did not start")
	}
	s.port = s.running.Addr().(*net.TCPAddr).Port
}
