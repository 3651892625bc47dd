package lower

import (
	"go/types"
	"slices"
	"strings"

	"github.com/entrain/entrain/internal/tool/vet/flow"
)

// This file holds what is known of the functions that are modelled and not read.
// Lists are words between spaces. A name is local to its package: "Now", "Time.Add".

// hasPrefix reports whether name starts with a word of the list.
func hasPrefix(name, list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(word string) bool { return strings.HasPrefix(name, word) })
}

func isOneOf(name, list string) bool { return slices.Contains(strings.Fields(list), name) }

// A denial lists the functions of a package that commit a kind of fault.
type denial struct {
	path string
	kind flow.Kind
	// functions lists package-level functions and single methods; types, those whose
	// every method counts. "*" is all but those that start with a word of except.
	functions, types, except string
}

var denials = []denial{
	{path: "time", kind: flow.Clock, functions: "Now Since Until Sleep After AfterFunc Tick NewTimer NewTicker", types: "Timer Ticker"},
	{path: "context", kind: flow.Clock, functions: "WithTimeout WithTimeoutCause WithDeadline WithDeadlineCause"},
	{path: "math/rand", kind: flow.Random, functions: "*", except: "New"},
	{path: "math/rand/v2", kind: flow.Random, functions: "*", except: "New"},
	{path: "crypto/rand", kind: flow.Random, functions: "*"},
	{path: "hash/maphash", kind: flow.Random, functions: "*", types: "Hash"},
	{path: "maps", kind: flow.MapOrder, functions: "All Keys Values"},
	{path: "reflect", kind: flow.MapOrder, functions: "Value.MapKeys Value.MapRange"},
	{path: "sync", kind: flow.MapOrder, functions: "Map.Range"},
	{path: "sync", kind: flow.Concurrency, functions: "WaitGroup.Go", types: "Cond"},
	{path: "context", kind: flow.Concurrency, functions: "AfterFunc"},
	{path: "runtime", kind: flow.IO, functions: "NumCPU GOMAXPROCS NumGoroutine ReadMemStats"},
	{path: "fmt", kind: flow.IO, functions: "Print Printf Println Scan Scanf Scanln"},
	{path: "log", kind: flow.IO, functions: "*", types: "Logger", except: "New Default"},
	{path: "log/slog", kind: flow.IO, functions: "Debug Info Warn Error Log LogAttrs DebugContext InfoContext WarnContext ErrorContext", types: "Logger", except: "Logger.With"},
	{path: "os", kind: flow.IO, functions: "*", types: "File Root Process", except: "Is NewSyscallError"},
	{path: "os/exec", kind: flow.IO, functions: "*", types: "Cmd"},
	{path: "os/signal", kind: flow.IO, functions: "*"},
	{path: "os/user", kind: flow.IO, functions: "*"},
	{path: "io/ioutil", kind: flow.IO, functions: "ReadFile WriteFile ReadDir TempFile TempDir"},
	{path: "path/filepath", kind: flow.IO, functions: "Abs EvalSymlinks Glob Walk WalkDir"},
	{path: "time", kind: flow.IO, functions: "LoadLocation Time.Local"},
	{path: "net", kind: flow.IO, functions: "*", types: "Conn PacketConn TCPConn UDPConn UnixConn conn Listener TCPListener Dialer Resolver", except: "Parse IPv4 CIDRMask JoinHostPort SplitHostPort"},
	{path: "net/http", kind: flow.IO, functions: "Get Head Post PostForm ListenAndServe ListenAndServeTLS Serve", types: "Client Server Transport"},
	{path: "database/sql", kind: flow.IO, functions: "Open OpenDB", types: "DB Conn Tx Stmt Rows Row"},
	{path: "syscall", kind: flow.IO, functions: "*"},
	{path: "syscall/js", kind: flow.IO, functions: "*", types: "Value"},
	{path: "math", kind: flow.Unportable, functions: "*", except: "Abs Ceil Copysign Dim FMA Float Floor Frexp Ilogb Inf Is Ldexp Logb Max Min Mod NaN Nextafter Pow10 Remainder Round Signbit Sqrt Trunc"},
	{path: "math/cmplx", kind: flow.Unportable, functions: "*", except: "Conj Inf Is NaN"},
	{path: "math/rand", kind: flow.Unportable, functions: "Rand.Int Rand.NormFloat64 Rand.ExpFloat64", types: "Zipf"},
	{path: "math/rand/v2", kind: flow.Unportable, functions: "Rand.Int Rand.Uint Rand.NormFloat64 Rand.ExpFloat64", types: "Zipf"},
}

// faultOf returns the fault that a call of fn is, or "".
func faultOf(fn *types.Func) flow.Kind {
	name := localName(fn)
	receiver, _, isMethod := strings.Cut(name, ".")
	for _, v := range denials {
		if v.path == fn.Pkg().Path() && !hasPrefix(name, v.except) &&
			(isOneOf(name, v.functions) || isMethod && isOneOf(receiver, v.types) || !isMethod && v.functions == "*") {
			return v.kind
		}
	}
	return ""
}

const (
	sorters = "slices.Sort sort.Ints sort.Strings sort.Float64s sort.Slice sort.Sort sort.Stable"

	// Functions that write to their first argument, by the start of their full names.
	writers = sorters + " slices.Reverse slices.Delete slices.Insert slices.Replace slices.Compact" +
		" maps.Copy maps.DeleteFunc maps.Insert sync/atomic.Add sync/atomic.And sync/atomic.Or" +
		" sync/atomic.Store sync/atomic.Swap sync/atomic.CompareAndSwap"

	// Methods that write to their receiver, by the start of their names.
	writingMethods = "Write Read Unread Reset Grow Truncate Push Insert Move Remove Init Store Swap Add" +
		" Delete Clear Set CompareAnd LoadOr LoadAnd Teleport Unmarshal"

	// Functions whose result may be their first argument.
	resizers = "slices.Delete slices.Insert slices.Replace slices.Compact slices.Grow slices.Clip slices.AppendSeq"
)

// writtenArgument returns the index of the argument that fn writes through, or -1.
// A receiver is argument 0.
func writtenArgument(fn *types.Func) int {
	name, path, recv := fullName(fn), fn.Pkg().Path(), fn.Signature().Recv()
	switch {
	case name == "encoding/json.Unmarshal", path == "encoding/binary" && recv != nil && strings.HasPrefix(fn.Name(), "Put"):
		return 1
	case recv == nil && hasPrefix(name, writers) && !strings.Contains(name, "Sorted"):
		return 0
	case recv == nil, !is[*types.Pointer](recv.Type()) && !isInterface(recv.Type()), hasPrefix(path, "os net log"):
		return -1
	case hasPrefix(name, "math/rand. math/rand/v2. "+Sim+".Rand."), hasPrefix(fn.Name(), writingMethods):
		return 0
	case path == "math/big" && recv.Name() == "z":
		return 0
	}
	return -1
}

// runsOnce reports whether fn calls its argument once for the whole process, as
// a package's initialiser is called.
func runsOnce(fn *types.Func) bool { return strings.HasPrefix(fullName(fn), "sync.Once") }
