package simulator

// A Kind is something that a run counts, to show that it happens.
type Kind int

// The kinds: what was done to the match, and then what the engines did about it.
const (
	joins Kind = iota
	spectators
	leaves
	vanishings
	kicks
	disconnects
	reloads
	freezes
	drifts
	clockJumps
	serverStalls
	overloads
	levels
	postponements
	outages
	oneWayOutages
	burstyLinks
	narrowLinks
	reliableLinks
	tracedLinks
	lostPackets
	droppedPackets
	repeatedPackets
	reorderedPackets
	flippedBits
	hoards
	hurries
	falseAcks
	falseViews
	floods
	garbledPackets

	corrections
	rollbacks
	retractions
	resumes
	heals
	resyncs
	oversizeRows
	rewinds
	slowTicks
	levelsLoaded
	untouchedRows
	sleepingRows

	rowsChecked
	hashesChecked
	inputsChecked
	commandsChecked
	eventsChecked
	framesChecked
	predictionsChecked
	fadesChecked
	shotsChecked
	ridersChecked
	pastsChecked
	redrawsChecked
	convergences
	endings
	replays
	kinds
)

var kindNames = [kinds]string{
	joins: "joins", spectators: "spectators", leaves: "leaves", vanishings: "clients that vanished", kicks: "kicks",
	disconnects: "broken connections", reloads: "page reloads", freezes: "freezes", drifts: "drifting clocks",
	clockJumps: "clock jumps", serverStalls: "server stalls", outages: "outages", oneWayOutages: "one-way outages",
	overloads: "overloads of the server", levels: "changes of level", slowTicks: "ticks in slow motion", levelsLoaded: "levels that a client loaded",
	ridersChecked: "drawn riders checked", pastsChecked: "moments of a history checked",
	postponements: "snapshots put off for a tick",
	burstyLinks:   "links with burst loss", narrowLinks: "narrow links", reliableLinks: "links like TCP",
	tracedLinks: "links from traces", lostPackets: "packets lost", droppedPackets: "packets dropped by full queues",
	repeatedPackets: "packets duplicated", reorderedPackets: "packets reordered", flippedBits: "bits flipped in a client's state",
	hoards: "hoards of inputs", hurries: "clients at double speed", falseAcks: "false acknowledgements",
	falseViews: "false view times", floods: "floods of commands", garbledPackets: "garbled packets",

	corrections: "corrections", rollbacks: "rollbacks", retractions: "events retracted", resumes: "seats resumed",
	heals: "desyncs healed", resyncs: "fresh states after a stall", oversizeRows: "rows sent by the stream", rewinds: "inputs with a view time",
	untouchedRows: "rows that a tick left untouched", sleepingRows: "rows that a snapshot left asleep",

	redrawsChecked: "frames checked against a fresh drawing",
	rowsChecked:    "decoded rows checked", hashesChecked: "sealed hashes checked", inputsChecked: "inputs checked",
	commandsChecked: "commands checked", eventsChecked: "events checked", convergences: "clients that converged",
	framesChecked: "drawn frames checked", predictionsChecked: "predicted places checked",
	fadesChecked: "frames of a fading correction checked", shotsChecked: "shots checked against the screen",
	endings: "last states checked", replays: "replays verified",
}

func (k Kind) String() string { return kindNames[k] }

// Counts says how often each Kind happened.
type Counts [kinds]uint64

// Add adds o to c.
func (c *Counts) Add(o *Counts) {
	for k, n := range o {
		c[k] += n
	}
}
