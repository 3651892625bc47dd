//go:build e2e && linux

package host

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/entrain/entrain/internal/test/daemon"
	"github.com/entrain/entrain/internal/test/promise"
)

// goldenValues are in each golden store. The longest takes three messages of a NATS server with a small limit.
var goldenValues = map[string]string{
	"id":                          "GOLDEN\n",
	"rooms/room-a_1-%2F.save":     "\x00\xff'\\",
	"rooms/room-long.save":        strings.Repeat("0123456789", 210),
	"profiles/0123abcdef.profile": "",
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openGolden opens a store as Main does for the game "Golden".
func openGolden(t *testing.T, url string) Store {
	s, err := Config{StoreURL: url, game: "Golden", Log: slog.Default()}.ownStore(t.Context())
	check(t, err)
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func fillGolden(t *testing.T, url string) {
	s := openGolden(t, url)
	for key, value := range goldenValues {
		_, err := s.Put(t.Context(), key, []byte(value), "")
		check(t, err)
	}
}

// expectGolden requires each value to be listed, read and replaced.
func expectGolden(t *testing.T, url string) {
	s, sizes := openGolden(t, url), map[string]int64{}
	for _, folder := range []string{"rooms", "profiles"} {
		check(t, s.List(t.Context(), folder, func(key string, size int64, _ time.Time) { sizes[key] = size }))
	}
	for key, want := range goldenValues {
		value, version, err := s.Get(t.Context(), key)
		if err == nil {
			_, err = s.Put(t.Context(), key, []byte("next"), version)
		}
		if size, listed := sizes[key]; err != nil || string(value) != want || key != "id" && (!listed || size != int64(len(want))) {
			t.Errorf("%s has %.20q, with %v; the listing is %v", key, value, err, sizes)
		}
	}
}

func TestE2EEveryFormatOfTheTableOpens(t *testing.T) {
	t.Parallel()
	dump := promise.Golden(t, "internal/store/pgstore/testdata/format1.sql", func() []byte {
		url := daemon.Postgres(t).URL
		fillGolden(t, url)
		dump, err := exec.Command("pg_dump", "--inserts", "--no-owner", url).Output()
		check(t, err)
		return regexp.MustCompile(`(?m)^(--.*|\\.*|SET .*|SELECT .*|)\n`).ReplaceAll(dump, nil)
	})
	url := daemon.Postgres(t).URL
	conn, err := pgx.Connect(t.Context(), url)
	check(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), string(dump))
	check(t, err)
	expectGolden(t, url)
}

// A streamDump is all of a stream.
type streamDump struct {
	Config   jetstream.StreamConfig
	Messages []*jetstream.RawStreamMsg
}

func startJetStream(t *testing.T, config string) (url string, js jetstream.JetStream) {
	url = daemon.NATS(t, 1, "", config)[0].URL
	conn, err := nats.Connect(url)
	check(t, err)
	t.Cleanup(conn.Close)
	js, err = jetstream.New(conn)
	check(t, err)
	return url, js
}

func dumpGoldenStream(t *testing.T) []byte {
	url, js := startJetStream(t, "max_payload: 3KB")
	fillGolden(t, url)
	stream, err := js.Stream(t.Context(), <-js.StreamNames(t.Context()).Name())
	check(t, err)
	dump := streamDump{Config: stream.CachedInfo().Config}
	for n := range stream.CachedInfo().State.LastSeq {
		m, err := stream.GetMsg(t.Context(), n+1)
		check(t, err)
		dump.Messages = append(dump.Messages, m)
	}
	var text bytes.Buffer
	out := json.NewEncoder(&text)
	out.SetIndent("", "\t")
	out.SetEscapeHTML(false)
	check(t, out.Encode(dump))
	return text.Bytes()
}

func TestE2EEveryFormatOfTheStreamOpens(t *testing.T) {
	t.Parallel()
	var dump streamDump
	check(t, json.Unmarshal(promise.Golden(t, "internal/store/natsstore/testdata/format1.stream", func() []byte { return dumpGoldenStream(t) }), &dump))
	url, js := startJetStream(t, "")
	_, err := js.CreateStream(t.Context(), dump.Config)
	check(t, err)
	for _, m := range dump.Messages {
		_, err := js.PublishMsg(t.Context(), &nats.Msg{Subject: m.Subject, Header: m.Header, Data: m.Data})
		check(t, err)
	}
	expectGolden(t, url)
}
