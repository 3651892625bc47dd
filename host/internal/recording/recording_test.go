package recording

import (
	"io"
	"os"
	"testing"
	"testing/synctest"
	"time"
)

func TestARecordingReachesTheDiskWithinASecondAndOnClose(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, err := Start(t.TempDir(), "a/b", time.Now())
		if err != nil {
			t.Fatal(err)
		}
		_, _ = io.WriteString(r, "one ")
		time.Sleep(flushEvery)
		synctest.Wait()
		early, _ := os.ReadFile(r.Path())
		_, _ = io.WriteString(r, "two")
		err = r.Close()
		if all, _ := os.ReadFile(r.Path()); err != nil || string(early) != "one " || string(all) != "one two" {
			t.Errorf("%q, then %q, %v", early, all, err)
		}
	})
}
