//go:build e2e

package natsdir

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/entrain/entrain/internal/test/natstest"
)

// Pins are all of the directory that outlasts its nodes. Each golden file has the
// buckets of this cluster, and of one that an earlier version of the game has left.
func TestE2EEveryFormatOfPinsOpens(t *testing.T) {
	t.Parallel()
	for file, before := range map[string]string{"format1.pins": "dots", "format2.pins": "before"} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			m := start(t, natstest.Start(t).URL(), "a")
			eventually(t, "it has joined", m.Connected)
			m.restore(t, "testdata/"+file)
			if at, err := m.Locate(t.Context(), "café?"); err != nil || at.Store != "disk-here" {
				t.Errorf("the pinned room is at %+v, %v", at, err)
			}
			if cluster, err := m.Predecessor(t.Context(), "world"); err != nil || cluster != before {
				t.Errorf("the earlier cluster is %q, %v", cluster, err)
			}
		})
	}
}

func (m *member) restore(t *testing.T, path string) {
	var buckets map[string]map[string]string
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &buckets)
	}
	if err != nil {
		t.Fatal(err)
	}
	for name, entries := range buckets {
		bucket, err := m.conn.JetStream.CreateOrUpdateKeyValue(t.Context(), jetstream.KeyValueConfig{Bucket: name})
		for key, value := range entries {
			if err == nil {
				_, err = bucket.PutString(t.Context(), key, value)
			}
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}
