package scene

import (
	"cmp"
	"image/color"
	"slices"
	"strconv"
	"time"

	"github.com/entrain/entrain/examples/arena"
)

const (
	margin     = 24
	lineHeight = 21
	textSize   = 15
	chatLine   = 70 // characters
)

func (s *Scene) drawHUD(b brush, me *arena.Fighter) {
	if hurt := s.left(s.hurt, 300*time.Millisecond); hurt > 0 {
		b.Rect(0, 0, arena.Width, arena.Height, fade(red, 0.12*hurt))
	}
	s.drawScores(b, me)
	s.drawKills(b)
	s.drawChat(b, me)
	if left := s.left(s.won.at, 4*time.Second); left > 0 {
		winner := s.won.value.Winner
		banner(b, 150, winner.Name+" wins the round", fade(colourOf(winner), 4*left))
	}
	if me == nil {
		return
	}
	if !me.Alive() {
		seconds := (int(me.Respawn) + arena.TickRate - 1) / arena.TickRate
		banner(b, 270, "Back in "+strconv.Itoa(seconds), white)
	}
	b.disc(s.pointer, 2, white)
	b.ring(s.pointer, 12, 2, fade(white, 0.25))
	b.gauge(s.pointer, 12, 1-float64(me.Reload)/arena.ReloadTicks, 2, flame)
}

func banner(b brush, y float64, text string, c color.NRGBA) {
	b.Rect(0, y-32, arena.Width, 64, fade(dark, 0.55*float64(c.A)/255))
	b.Text(text, arena.Width/2, y, 32, 0.5, c)
}

func (s *Scene) drawScores(b brush, me *arena.Fighter) {
	var ranked []*arena.Fighter
	for _, f := range s.client.View().Fighters.All() {
		ranked = append(ranked, f)
	}
	slices.SortStableFunc(ranked, func(f, g *arena.Fighter) int {
		return cmp.Or(cmp.Compare(g.Kills, f.Kills), cmp.Compare(f.Deaths, g.Deaths))
	})
	const width, left, right = 190, arena.Width - margin - 180, arena.Width - margin - 8
	y := float64(margin + 10)
	b.Rect(left-10, y-14, width, float64(len(ranked)+1)*lineHeight+8, fade(dark, 0.4))
	b.Text("First to "+strconv.Itoa(arena.KillsToWin), left, y, 12, 0, grey)
	b.Text("kills / deaths", right, y, 12, 1, grey)
	for _, f := range ranked {
		y += lineHeight
		if f == me {
			b.Rect(left-10, y-lineHeight/2.0, width, lineHeight, fade(white, 0.1))
		}
		b.Text(shorten(f.Name, 12), left, y, textSize, 0, colourOf(f.Badge))
		b.Text(strconv.Itoa(int(f.Kills))+" / "+strconv.Itoa(int(f.Deaths)), right, y, textSize, 1, white)
	}
}

func shorten(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return text
}

func (s *Scene) drawKills(b brush) {
	const x = arena.Width - margin - 125
	y := float64(arena.Height - margin - 8)
	for _, kill := range slices.Backward(s.kills) {
		shown := 5 * s.left(kill.at, 6*time.Second)
		if shown == 0 {
			return
		}
		killer, victim := kill.value.Killer, kill.value.Victim
		b.Text(shorten(killer.Name, 12), x-14, y, textSize, 1, fade(colourOf(killer), shown))
		b.Polygon(fade(white, shown), x-6, y-6, x+6, y-1, x-6, y+4)
		b.Text(shorten(victim.Name, 12), x+14, y, textSize, 0, fade(colourOf(victim), shown))
		y -= lineHeight
	}
}

// drawChat draws from the bottom up. The player's own lines show at once, in
// grey, while they are on their way.
func (s *Scene) drawChat(b brush, me *arena.Fighter) {
	y := float64(arena.Height - margin - 8)
	write := func(who, text string, c color.NRGBA) {
		lines := slices.Collect(slices.Chunk([]rune(who+": "+text), chatLine))
		for _, line := range slices.Backward(lines) {
			b.Text(string(line), margin, y, textSize, 0, c)
			y -= lineHeight
		}
	}
	for _, command := range slices.Backward(slices.Collect(s.client.Pending())) {
		if say, ok := command.(arena.Say); ok && me != nil {
			write(me.Name, say.Text, grey)
		}
	}
	for _, said := range slices.Backward(s.chat) {
		if shown := 10 * s.left(said.at, 20*time.Second); shown > 0 {
			write(said.value.Who.Name, said.value.Text, fade(colourOf(said.value.Who), shown))
		}
	}
}
