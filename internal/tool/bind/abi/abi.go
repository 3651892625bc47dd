// Package abi describes how another language calls a game's library. The library has one function:
//
//	int32_t entrain_call(int32_t call, int32_t handle, const void *in, int32_t in_size, void *out, int32_t out_size);
//
// It reads a request from in and writes a reply to out, which may be the same memory, and keeps neither
// pointer. It returns the reply's size, or for [CallOpen] a handle. For a failure it returns the negative
// of a [Code], and writes to out as much as fits of a UTF-8 text that says why, with a zero byte after it.
// Any thread may call it.
//
// Requests and replies are lists of sections. A section is a [Header], a body, and zeros up to a multiple
// of 8 bytes. Bodies are this package's records and the game's own types, as package flat lays them out.
// A reader skips the sections of a reply that it does not know, and whatever [State], [Stats] and [Seat] have
// after the fields that it knows.
//
// A slot is a table or another field of the world that crosses. Slots are numbered from 0 in the order of their
// declaration; a struct that holds a table or static data has no slot, and its fields have theirs in its place.
// The header for C has a game's build, and the index of each type of command and event, as constants.
//
// In WebAssembly, in and out must lie in the buffer whose address this returns, until it is called again:
//
//	uint32_t entrain_buffer(int32_t size);
//
// The module is a reactor for WASI preview 1, and imports nothing else: call its _initialize first.
//
// Each language's names for what is here are generated from this package, and api/abi.txt freezes it.
package abi

// A Call is something that the library does.
type Call int32

// The calls.
const (
	// CallOpen makes a client, and returns its handle, which is positive. The request has Build and Options,
	// and Server or Local. With neither of those, the caller carries the packets.
	CallOpen Call = 1 + iota
	// CallClose leaves the match. The handle is stale once the reply, which has the last packets, has been taken.
	CallClose
	// CallSetInput takes an Input section.
	CallSetInput
	// CallSend takes a Command section.
	CallSend
	// CallUpdate does the work of one frame. The request may have Clock, and the news of carried connections.
	// The reply is that of CallView, with the frame's Event and Retracted sections.
	CallUpdate
	// CallView replies with State, and with what has changed since it or CallUpdate last did: Field, Table and Setup.
	// It also has any Waiting and Ending, and what is to be done to carried connections.
	CallView
	// CallViewAt takes a Past section. The reply is empty if the history does not reach that time. Otherwise it has Past,
	// and the Field, Table and Setup sections for what has changed since the last such reply.
	CallViewAt
	// CallPending replies with a Command section for each command whose effect is not yet in the view.
	CallPending
	// CallStats replies with Stats.
	CallStats
	// CallSeat replies with Seat.
	CallSeat
	// CallRepeat gives the reply that did not fit. Until it has, every other call but CallClose fails as that one did.
	CallRepeat
)

// A Section is a kind of section.
type Section uint16

// The sections. Each has the record of its own name as its body, unless it says otherwise.
const (
	// SectionBuild has the uint64 that the bindings were generated with. It comes first.
	SectionBuild Section = 1 + iota
	SectionOptions
	SectionServer
	SectionLocal
	// SectionInput has a value of the game's input.
	SectionInput
	// SectionCommand has a command. Its index is that of the command's type.
	SectionCommand
	// SectionClock has the frame's time as a float64, in milliseconds on any clock. Without it the library reads
	// its own, as a client with a Server always does.
	SectionClock
	SectionState
	// SectionWaiting has the players that a Lockstep match is being held for, each a uint32.
	SectionWaiting
	SectionEnding
	// SectionSetup has the bytes of the level's setup.
	SectionSetup
	// SectionField has the value of a field of the world. Its index is the field's slot.
	SectionField
	// SectionTable has what has changed in a table. Its index is the table's slot. After the Table record come
	// three lists, and after a multiple of 8 bytes the rows:
	//
	//	uint64  IDs        of the removed, the added and the changed rows, each in order
	//	uint32  positions  of the same: for removed rows in the table as it was, and for the others as it now is
	//	uint32  owners     of the added and the changed rows
	//	        rows       the same, end to end; if they have a tail, each after its size as a uint64, and padded to 8
	SectionTable
	// SectionEvent has an Event record, and then the event's value. Its index is that of the value's type.
	SectionEvent
	// SectionRetracted is the same for an event that was shown and never happened.
	SectionRetracted
	// SectionPast has a time in ticks, as a float64.
	SectionPast
	SectionStats
	SectionSeat
	// SectionDial, in a reply, asks for a connection, and has the bytes of its hello. Its index names
	// the connection, as does that of each of the following.
	SectionDial
	// SectionPacket, in a reply, has the bytes of a packet to send.
	SectionPacket
	// SectionHangUp, in a reply, asks for the connection to be closed. It is empty.
	SectionHangUp
	// SectionLink, in a request, describes the connection from now on.
	SectionLink
	// SectionArrival, in a request, has the milliseconds since a packet arrived as a float64, and then its bytes.
	SectionArrival
	// SectionFailure, in a request, has an Ending for the connection: Closed if it was orderly, Refused if
	// dialling again is pointless, and otherwise Connection.
	SectionFailure
)

// A Code is a kind of error. A later release may add others.
type Code uint8

// These end a client.
const (
	// CodeEnded means that the rules ended the match. The view holds the last state, unless the reason says that it did not arrive in time.
	CodeEnded Code = 1 + iota
	// CodeClosed means that this client was closed by its own program.
	CodeClosed
	// CodeShutdown means that the server was closed.
	CodeShutdown
	// CodeKicked means that the server removed the player.
	CodeKicked
	// CodeRefused means that the server said no, or that its address is wrong.
	CodeRefused
	// CodeFull means that no seat was free.
	CodeFull
	// CodeIncompatible means that client and server are different builds.
	CodeIncompatible
	// CodePing means that the round trip stayed above the server's limit.
	CodePing
	// CodeReplaced means that another client resumed this one's seat, or signed in with its account.
	CodeReplaced
	// CodeConnection means that the server could not be reached, or not again before the seat was given up, or that the client fell too far behind.
	CodeConnection
	// CodeProtocol means that the server sent something that makes no sense.
	CodeProtocol
	// CodeRules means that the rules panicked or Prepare failed, here or on the server.
	CodeRules
)

// These fail one call.
const (
	// CodeBusy means that a command was not taken because too many are waiting, or the match is moving. A later one may be.
	CodeBusy Code = 64 + iota
	// CodeInvalid means that an argument is wrong, such as a value that is out of range.
	CodeInvalid
	// CodeHandle means that the client is not open.
	CodeHandle
	// CodeBuffer means that the reply does not fit. It is kept, to be asked for with a larger buffer.
	CodeBuffer
	// CodeBuild means that the bindings and the library were generated apart.
	CodeBuild
	// CodeInternal means that the library itself failed. The client can only be closed.
	CodeInternal
)

// A Status is the stage that a client has reached.
type Status uint8

// The stages.
const (
	// StatusConnecting lasts until the server first admits the client.
	StatusConnecting Status = iota
	// StatusLoading lasts until the match has begun and all that was in sight has arrived. It comes again with a new level.
	StatusLoading
	// StatusPlaying is the normal state.
	StatusPlaying
	// StatusReconnecting means that the client is trying to get its seat back. The view holds still.
	StatusReconnecting
	// StatusClosed is final.
	StatusClosed
)

// A Mode is a kind of netcode. The server picks it.
type Mode uint8

// The modes.
const (
	// ModePredicted sends state, and predicts the local player.
	ModePredicted Mode = iota
	// ModeDelayed sends state, and predicts nothing.
	ModeDelayed
	// ModeLockstep sends inputs, and every client runs every tick on the same ones.
	ModeLockstep
	// ModeRollback is Lockstep in which a client runs ahead on guessed inputs.
	ModeRollback
)
