//go:build !js

package ws

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/entrain/entrain/internal/test/conntest"
	"github.com/entrain/entrain/transport"
)

// dialRaw opens a WebSocket that the test reads and writes by itself.
func dialRaw(t *testing.T, url, origin string) (*websocket.Conn, error) {
	ws, _, err := websocket.Dial(t.Context(), url, &websocket.DialOptions{ //nolint:bodyclose // Dial closes it
		Subprotocols: []string{subprotocol}, HTTPHeader: http.Header{"Origin": {origin}},
	})
	if err == nil {
		t.Cleanup(func() { _ = ws.CloseNow() })
	}
	return ws, err
}

func greet(t *testing.T, url string, hello []byte) *websocket.Conn {
	ws, err := dialRaw(t, url, "")
	if err == nil {
		err = ws.Write(t.Context(), websocket.MessageBinary, hello)
	}
	if err != nil {
		t.Fatal(err)
	}
	return ws
}

func TestOnlyOwnAndListedPagesConnect(t *testing.T) {
	_, url := listen(t, ListenConfig{Origins: []string{"*.friend.test"}})
	for origin, want := range map[string]bool{url: true, "https://a.friend.test": true, "https://other.test": false} {
		if _, err := dialRaw(t, url, origin); (err == nil) != want {
			t.Errorf("origin %s: %v", origin, err)
		}
	}
}

func TestHopelessDialsAreRefusals(t *testing.T) {
	_, url := listen(t, ListenConfig{})
	untrusted := httptest.NewUnstartedServer(NewListener(ListenConfig{}))
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	other := httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	for want, d := range map[string]transport.Dialer{
		"is not a URL":       Dialer("ws://"),
		"route is longer":    Dialer(url + "?route=" + strings.Repeat("a", transport.MaxRoute+1)),
		"not trusted":        Dialer(untrusted.URL),
		"speaks http":        Dialer("wss" + strings.TrimPrefix(url, "http")),
		"no PEM certificate": DialConfig{RootCAs: []byte("junk")}.Dialer(untrusted.URL),
		"no game server":     Dialer(other.URL),
	} {
		conntest.WantRefusal(t, conntest.Dial(t, d, ""), want)
	}
}

func TestABadMessageCostsOnlyItsSender(t *testing.T) {
	l, url := listen(t, ListenConfig{})
	good := conntest.Dial(t, Dialer(url), "")
	goodServer := conntest.Accept(t, l)
	for name, message := range map[string][]byte{
		"truncated": {0, 5, 1},
		"empty":     {0, 0},
		"oversized": appendMessage(nil, [][]byte{make([]byte, transport.MaxPacket+1)}),
		"endless":   bytes.Repeat([]byte{0, 1, 7}, maxMessage),
	} {
		ws := greet(t, url, nil)
		server := conntest.Accept(t, l)
		_ = ws.Write(t.Context(), websocket.MessageBinary, message)
		if err := conntest.Failure(t, server); errors.Is(err, transport.ErrClosed) {
			t.Errorf("%s: %v", name, err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), conntest.Patience)
	defer cancel()
	if _, _, err := greet(t, url, make([]byte, transport.MaxHello+1)).Read(ctx); err == nil || ctx.Err() != nil {
		t.Errorf("after an oversized hello: %v", err)
	}
	conntest.Exchange(t, good, goodServer)
}

func TestASlowReaderSkipsToFreshPackets(t *testing.T) {
	l, url := listen(t, ListenConfig{})
	ws := greet(t, url, nil)
	server := conntest.Accept(t, l)
	const count = 50000
	packet := make([]byte, 1000)
	for i := range uint32(count) {
		binary.BigEndian.PutUint32(packet, i)
		conntest.Send(server, packet)
	}
	if queued := server.Info().Queued; queued > 1<<20 {
		t.Errorf("%d bytes are queued", queued)
	}
	ctx, cancel := context.WithTimeout(t.Context(), conntest.Patience)
	defer cancel()
	read := 0
	for last := uint32(0); last != count-1; {
		_, message, err := ws.Read(ctx)
		if err == nil {
			err = splitMessage(message, func(p []byte) { last, read = binary.BigEndian.Uint32(p), read+1 })
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if read > 1000 {
		t.Errorf("read %d kB before the newest packet", read)
	}
}

func FuzzSplitMessage(f *testing.F) {
	f.Add([]byte{0, 1, 'a', 0, 2, 'b', 'c'})
	f.Add([]byte{255, 255, 0})
	f.Fuzz(func(t *testing.T, message []byte) {
		var packets [][]byte
		err := splitMessage(message, func(p []byte) {
			packets = append(packets, p)
			if len(p) == 0 || len(p) > transport.MaxPacket {
				t.Errorf("delivered %d bytes", len(p))
			}
		})
		if again := appendMessage(nil, packets); !bytes.HasPrefix(message, again) || (err == nil) != (len(again) == len(message)) {
			t.Errorf("%x split into %x: %v", message, packets, err)
		}
	})
}

// BenchmarkBroadcast measures a 200-byte packet to each of 100 clients, and
// their reading it.
func BenchmarkBroadcast(b *testing.B) {
	l, url := listen(b, ListenConfig{})
	var clients, servers [100]transport.Conn
	wake := make(chan struct{}, 1)
	for i := range clients {
		clients[i] = conntest.Dial(b, Dialer(url), "")
		clients[i].Notify(wake)
		servers[i] = conntest.Accept(b, l)
	}
	packets, into := [][]byte{make([]byte, 200)}, []transport.Packet{{Data: make([]byte, 0, transport.MaxPacket)}}
	b.ReportAllocs()
	for b.Loop() {
		now := time.Now()
		for _, s := range servers {
			_ = s.Send(now, packets)
			_ = s.Flush()
		}
		for _, c := range clients {
			for n, _ := c.Receive(now, into); n == 0; n, _ = c.Receive(now, into) {
				<-wake
			}
		}
	}
}
