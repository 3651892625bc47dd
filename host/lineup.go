package host

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/entrain/entrain/host/internal/directory"
	"github.com/entrain/entrain/internal/core"
	"github.com/entrain/entrain/internal/queue"
	"github.com/entrain/entrain/internal/session"
	"github.com/entrain/entrain/internal/wire"
	"github.com/entrain/entrain/transport"
)

const (
	// advertiseEvery is how often a room tells its queue of a vacancy.
	advertiseEvery = time.Second
	// maxFormer bounds the accounts that a room remembers, so that none is sent back to it.
	maxFormer = 256
)

// A lineup is the part of a room that came from a queue. The match's lock guards it.
type lineup struct {
	*Queue
	like     queue.Player // stands for the room's players
	accounts []string     // that have had a seat
	bots     int          // the last number that one was given

	vacantSince, advertised time.Time
}

// fitToQueue makes a room what its queue needs, if it has one.
func (n *node) fitToQueue(r *Room) {
	if r.Queue == "" {
		return
	}
	r.Private, r.Persistent, r.Bots = true, false, 0
	if q := n.queues[r.Queue]; q != nil {
		r.Server.MaxPlayers = max(r.Server.MaxPlayers, r.Server.MinPlayers, q.Teams*q.TeamSize)
	}
}

// lineUp gives a new match its teams: those of its queue's booking, or those that it had before it moved.
func (o *opening) lineUp(n *node, req directory.Request, p past) (err error) {
	l := &lineup{Queue: &Queue{}, vacantSince: time.Now()} // for a queue that this version of the game lacks
	if known := n.queues[o.spec.Queue]; known != nil {
		l.Queue = known.Queue
	}
	l.like = queue.Player{Build: wire.Build(o.match.Plan().Print), Options: o.spec.Options, Rating: p.Rating}
	o.lineup = l
	o.match.Inspect(func(m *session.Match) {
		m.Lineup = &session.Lineup{Teams: l.Teams, TeamSize: l.TeamSize, Key: func(c transport.Conn) string { return keyOf(c.(*counted).sent) }}
		if req.Lineup == nil {
			for _, bot := range m.TeamBots() {
				l.bots++
				err = errors.Join(err, o.match.addBot(bot))
			}
			return
		}
		l.like.Account, l.like.Rating = req.Lineup.Like.Account, req.Lineup.Like.Rating
		err = l.reserve(m, req.Lineup.Teams)
		if err == nil {
			err = l.addBots(o.match, m.Vacancies())
		}
	})
	return err
}

func (l *lineup) reserve(m *session.Match, teams [][]queue.Player) error {
	seats, accounts := map[string]int{}, l.accounts
	for i, team := range teams {
		for _, p := range team {
			seats[p.Key] = i + 1
			if p.Account != "" {
				accounts = append(accounts, p.Account)
			}
		}
	}
	if !m.Reserve(seats) {
		return directory.ErrUnsuitable
	}
	l.accounts = accounts[max(len(accounts)-maxFormer, 0):]
	return nil
}

// addBots fills the vacancies of each team.
func (l *lineup) addBots(m *match, vacancies []int) error {
	for i, free := range vacancies {
		for range free {
			l.bots++
			if err := m.addBot(core.Identity{Name: botName(l.bots), Team: i + 1}); err != nil {
				return fmt.Errorf("adding a bot: %w", err)
			}
		}
	}
	return nil
}

// checkLineup does a request's business with the lineup of a room that is open, if it has any. It waits for a step.
func (r *room) checkLineup(req directory.Request) (err error) {
	switch {
	case req.Member == nil && req.Lineup == nil:
		return nil
	case r.lineup == nil:
		return directory.ErrUnsuitable
	}
	r.match.Inspect(func(m *session.Match) {
		if req.Lineup != nil {
			err = r.lineup.reserve(m, req.Lineup.Teams)
		} else if !m.Expects(req.Member.Key, req.Member.Secret) {
			err = directory.ErrUnsuitable
		}
	})
	return err
}

// isLinedUp reports whether a room is open, and a queue's.
func (n *node) isLinedUp(room string) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	r := n.rooms[room]
	return r != nil && r.stage == running && r.lineup != nil
}

// reserves reports whether the room keeps a seat for a holder of a ticket, who may have waited until that expired. It waits for a step.
func (r *room) reserves(token string) (kept bool) {
	if r.lineup != nil {
		digest := ticketDigest(token)
		r.match.Inspect(func(m *session.Match) {
			kept = m.Reserves(func(key string) bool { return strings.HasPrefix(key, digest) })
		})
	}
	return kept
}

// tendLineup finds players for the seats that have been left. It returns stalled if
// the match cannot start, so that those who have come go back to the queue, or else "".
func (r *room) tendLineup(now time.Time) (why cause) {
	n, l := r.node, r.lineup
	if l == nil {
		return ""
	}
	draining := n.isDraining()
	var vacancy *queue.Vacancy
	r.match.Inspect(func(m *session.Match) {
		free := m.Vacancies()
		switch {
		case m.Stalled(), draining && !m.Started && !r.spec.Moved:
			why = stalled
		case !l.Backfill || !m.Started || m.Ended || draining || slices.Max(free) == 0:
			l.vacantSince = now
		case m.Mailbox.Headcount().Connected == 0: // nobody would want to join it
		case l.BotsAfter > 0 && now.Sub(l.vacantSince) >= l.BotsAfter:
			_ = l.addBots(r.match, free) // a seat that is still being left is free next time
		case now.Sub(l.advertised) >= advertiseEvery:
			l.advertised = now
			vacancy = &queue.Vacancy{Room: r.name, Free: free, Waited: now.Sub(l.vacantSince), Like: l.like, Not: slices.Clone(l.accounts)}
		}
	})
	if vacancy != nil {
		go func() { _, _ = n.tellLeader(r.life, queue.Request{Queue: l.Name, Vacancy: vacancy}) }() // the next one will do
	}
	return why
}
