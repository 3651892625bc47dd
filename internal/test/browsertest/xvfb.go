package browsertest

import (
	"path/filepath"
	"testing"

	"github.com/entrain/entrain/internal/test/netns"
)

// startX starts the Xvfb named by $XVFB or found on PATH. It returns the environment of a program that uses it, and no D-Bus.
func startX(t *testing.T) []string {
	t.Helper()
	netns.Require(t)
	// What is left to listen on is an abstract socket, which belongs to the network.
	display := startProcess(t, nil, find(t, "XVFB", "Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-nolisten", "unix", "-screen", "0", "1024x768x24").await(`^\d+`)
	noBus := "unix:path=" + filepath.Join(t.TempDir(), "none")
	return []string{"DISPLAY=:" + display, "GDK_BACKEND=x11", "DBUS_SESSION_BUS_ADDRESS=" + noBus, "DBUS_SYSTEM_BUS_ADDRESS=" + noBus}
}
