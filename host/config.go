package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/entrain/entrain"
	"github.com/entrain/entrain/internal/net/roomname"
)

// Config configures a server process. The zero value is a good default: rooms
// for guests, on loopback. Where a duration's 0 means a default, [entrain.None]
// means none at all.
type Config struct {
	_ [0]func()

	// Server configures every room's match. Its Record and Restore must be nil.
	// Where tickets are checked, its Admit sees only joiners whose tickets are good, and
	// the ticket's account and name replace those that it returns. With no Admit, the Data of
	// a player who has no [Ticket] and no other name is its name, if it is short printable text.
	Server entrain.ServerConfig
	// Kinds are the kinds of room that players may ask for, each of up to 24
	// lower-case letters, digits, "-" and "_". The first is the default.
	Kinds []string
	// Queues make matches of waiting players. The first is for ?queue with no name.
	// Give every node of a cluster the same ones.
	Queues []Queue
	// Bots is the number of bots in each room that is not a queue's.
	Bots int
	// Configure, if set, may change a room before its match is made or restored. It
	// may block until ctx ends. The text of its error is shown to the player.
	Configure func(ctx context.Context, r *Room) error
	// Hooks, if set, is a [Hooks] value for the game's world and input.
	Hooks interface{ hooks() }
	// Linger is how long an empty room stays open; 0 means 10 s.
	Linger time.Duration

	// Addr is the TCP address of the page, joins and WebSockets; empty means
	// "127.0.0.1:8080", or ":443" with Domains. With port 0, every port that is not given is picked.
	Addr string
	// UDPAddr is for native clients, and defaults to Addr. WebRTCAddr is a UDP
	// address for browsers, and defaults to Addr with a port 1,000 higher.
	// AdminAddr serves metrics, pprof and the live page to anyone who reaches it,
	// and defaults to loopback, on Addr's port plus 1,000. Each may be "off".
	UDPAddr, WebRTCAddr, AdminAddr string
	// PublicIPs are where UDP reaches this machine, if NAT or a proxy hides it.
	PublicIPs []netip.Addr
	// CertFile and KeyFile, in PEM, turn on TLS. They are read again when they change.
	CertFile, KeyFile string
	// Domains turn on TLS with a certificate for those names, which the node gets and renews
	// by ACME. That accepts the terms of the authority. The first gives the node's URL.
	// Certificates are kept in DataDir, or else in the user's configuration folder.
	// Domains cannot go with CertFile, and none may be a wildcard or an IP address.
	Domains []string
	// ACME is the https URL of the directory of the authority for Domains; empty means
	// that of Let's Encrypt.
	ACME string
	// Origins are the pages, besides the nodes' own, that may connect:
	// "example.com", "*.example.com" or "https://example.com:8443".
	Origins []string
	// Proxies are the only peers whose X-Forwarded-For header is believed. With any,
	// UDPAddr and WebRTCAddr default to every interface if Addr is on loopback.
	Proxies []netip.Prefix
	// Web holds the page and the client. A file x.gz is served in place of x,
	// and x.br to browsers that accept brotli.
	Web fs.FS
	// Routes are more handlers for Addr, by [http.ServeMux] pattern.
	Routes map[string]http.Handler

	// TicketKey, of at least 32 bytes, admits only holders of a [Ticket].
	TicketKey []byte
	// TicketJWKS, the URL of a sign-in provider's public keys, admits only holders of that
	// provider's tokens, or of a [Ticket] if there is a TicketKey too. It is https, or http
	// on loopback, and needs TicketIssuer and TicketAudience.
	TicketJWKS string
	// TicketIssuer and TicketAudience, if set, are what a token's iss must be, and its aud must
	// include. They need a TicketKey or a TicketJWKS. With both of those, a [Ticket] is refused
	// only if it names another audience.
	TicketIssuer, TicketAudience string
	// GuestAccounts admits a player who has no ticket, under a new account whose ticket
	// the client is given to keep: see [entrain.Client.GuestTicket]. It does so beside a
	// TicketKey or a TicketJWKS too. The accounts last as long as the store, which all
	// nodes of a cluster must share.
	GuestAccounts bool
	// Limits bound what clients can make the process do.
	Limits Limits

	// DataDir is a folder for recordings, and the store unless another is given.
	// With no store, nothing outlasts the process.
	DataDir string
	// StoreURL names the store of saves and profiles: a folder, a postgres:// URL, the
	// nats:// or tls:// URL of NATS servers with JetStream, or "nats" for those of the field NATS.
	// The table or the stream is named after the game under Main, and otherwise "entrain".
	// The last two may end in /NAME, which replaces that name.
	StoreURL string
	// Store is a store of your own. It cannot go with StoreURL. All nodes must have the same one.
	Store Store
	// Persist holds [path.Match] patterns for the names of persistent rooms, in
	// which "*" matches "/" too. With a store, nil means the room "main".
	Persist []string
	// SaveEvery is the time between saves of a persistent room, and of the profiles in
	// any room. It is also saved as it closes and when a profile leaves; 0 means 10 s.
	SaveEvery time.Duration
	// Record writes a replay of every match to DataDir.
	Record bool

	// NATS is the URL of a NATS server with JetStream, or several with commas
	// between, through which nodes share their rooms.
	NATS string
	// NATSCredentials is the path of a .creds file.
	NATSCredentials string
	// NATSReplicas is how many NATS servers keep the directory and the store; 0 means 1.
	NATSReplicas int
	// Cluster names the nodes that share rooms, in letters, digits, "-" and "_".
	// Empty means the game's name under Main, and otherwise "entrain".
	Cluster string
	// URL is where players reach this node and no other. With NATS it is needed
	// unless Addr is such an address.
	URL string

	// Drain is how long matches may go on once the process is stopping; 0 means 25 s.
	// However short it is, the rooms of a cluster get some seconds to move.
	Drain time.Duration
	// Stuck is how long a step may take before its room is given up and the node
	// drains; 0 means 5 s.
	Stuck time.Duration
	// Log defaults to [slog.Default].
	Log *slog.Logger
	// Listening, if set, is called once the ports are open. The admin URL is
	// empty if that address is off.
	Listening func(url, adminURL string)

	// Set by Main.
	game, build string // the former as a cluster's name would spell it
	devState    string // as in package devstate
}

// Limits bound one node. In each, 0 means the default and -1 no limit. An
// address is an IPv4 address or an IPv6 /64.
type Limits struct {
	_ [0]func()

	// Rooms is the number of open rooms; 256 by default.
	Rooms int
	// Players is the number of connected players and spectators; 2,048 by default.
	Players int
	// AddressPlayers is how many of those one address may have; 32 by default.
	// As many may wait in queues, and it may hold eight times as many HTTP connections.
	AddressPlayers int
	// AddressRooms is the number of rooms that one address may open in a minute;
	// 10 by default.
	AddressRooms int
	// AddressRequests is the number of requests to join or connect that one
	// address may make in a minute; 300 by default. Joining takes up to three.
	AddressRequests int
	// Loopback applies the limits for an address to loopback, as naming a proxy does.
	Loopback bool
}

const off = "off"

var kindName = regexp.MustCompile(`^[a-z0-9_-]{1,24}$`)

// complete returns c with its defaults filled in, or says what is wrong with it.
func (c Config) complete() (Config, error) {
	c.Addr = cmp.Or(c.Addr, c.defaultAddr())
	c.Cluster = cmp.Or(c.Cluster, "entrain")
	c.Log = cmp.Or(c.Log, slog.Default())
	c.Linger = cmp.Or(c.Linger, 10*time.Second)
	c.SaveEvery = cmp.Or(c.SaveEvery, 10*time.Second)
	c.Drain = cmp.Or(c.Drain, 25*time.Second)
	c.Stuck = cmp.Or(c.Stuck, 5*time.Second)
	l := &c.Limits
	l.Rooms, l.Players = cmp.Or(l.Rooms, 256), cmp.Or(l.Players, 2048)
	l.AddressPlayers, l.AddressRooms = cmp.Or(l.AddressPlayers, 32), cmp.Or(l.AddressRooms, 10)
	l.AddressRequests = cmp.Or(l.AddressRequests, 300)
	if c.hasStore() && c.Persist == nil {
		c.Persist = []string{roomname.Default}
	}
	queues, err := c.completeQueues()
	c.Queues = queues
	return c, cmp.Or(c.checkRooms(), err, c.checkTLS(), c.checkURL(), c.checkTickets())
}

func (c Config) hasStore() bool { return c.DataDir != "" || c.StoreURL != "" || c.Store != nil }

// gameName tells a game's store from others in one database.
func (c Config) gameName() string { return cmp.Or(c.game, "entrain") }

func (c Config) checkRooms() error {
	for _, kind := range c.Kinds {
		if !kindName.MatchString(kind) {
			return fmt.Errorf("the kind %q must be 1 to 24 lower-case letters, digits, - and _", kind)
		}
	}
	for _, pattern := range c.Persist {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("the pattern %q of persistent rooms is malformed", pattern)
		}
	}
	switch {
	case c.Server.Record != nil || c.Server.Restore != nil:
		return errors.New("rooms cannot share Server.Record or Server.Restore: set Config.DataDir, or set them in Config.Configure")
	case c.DataDir == "" && c.Record:
		return errors.New("recordings need a data folder: set -data")
	case !c.hasStore() && len(c.Persist) > 0:
		return errors.New("persistent rooms need a data folder or another store: set -data or -store")
	case c.Store != nil && c.StoreURL != "":
		return errors.New("the program has a Config.Store of its own, so it cannot take -store")
	case c.Bots < 0:
		return fmt.Errorf("a room cannot have %d bots", c.Bots)
	}
	return nil
}

func (c Config) checkURL() error {
	if c.URL != "" {
		u, err := url.Parse(c.URL)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
			return fmt.Errorf("the node's URL %q is not such as https://node1.example.com/", c.URL)
		}
	}
	return nil
}

// kind returns the kind that a player means, or an error to show.
func (c Config) kind(asked string) (string, error) {
	kind := strings.ToLower(asked)
	switch {
	case kind == "" && len(c.Kinds) > 0:
		return c.Kinds[0], nil
	case kind == "" || slices.Contains(c.Kinds, kind):
		return kind, nil
	case len(c.Kinds) == 0:
		return "", fmt.Errorf("this game has no kinds of room, so none is called %.32q", asked)
	}
	return "", fmt.Errorf("no kind of room is called %.32q: there are %s", asked, strings.Join(c.Kinds, ", "))
}

// persists reports whether a room's name matches Persist.
func (c Config) persists(room string) bool {
	return slices.ContainsFunc(c.Persist, func(pattern string) bool { return roomname.Match(pattern, room) })
}
