package host

import (
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/entrain/entrain/internal/rules"
	"github.com/entrain/entrain/internal/schema"
)

func TestAnOverloadedRoomSaysSoInOneLogLineAndAMetric(t *testing.T) {
	hosting(t, Config{}, func(t *testing.T, r *rig) {
		p := r.play("room=busy")
		var cost atomic.Int64
		r.mu.Lock()
		r.rooms[p.room].match.OnTick(func(*schema.World, uint64, []rules.Event) { time.Sleep(time.Duration(cost.Load())) })
		r.mu.Unlock()
		slowTicks := func() string {
			return regexp.MustCompile(`entrain_slow_ticks_total\S* (\d+)`).FindStringSubmatch(get(r.admin(), "/metrics").Body.String())[1]
		}
		r.pass(5 * time.Second)
		before := slowTicks()
		for _, d := range []time.Duration{200 * time.Millisecond, 0, 200 * time.Millisecond, 0} {
			cost.Store(int64(d))
			r.pass(10 * time.Second)
		}
		p.mustPlay()
		if lines := strings.Count(r.logged.String(), "slow motion"); before != "0" || len(slowTicks()) != 3 || lines != 1 {
			t.Errorf("the metric went from %s to %s, and %d lines were logged", before, slowTicks(), lines)
		}
	})
}
