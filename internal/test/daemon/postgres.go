//go:build e2e && linux

package daemon

import (
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
)

// Postgres starts Debian's PostgreSQL on a new database.
func Postgres(t testing.TB) *Daemon {
	t.Helper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if len(found) == 0 {
		t.Fatal("PostgreSQL is not installed: apt-get install postgresql")
	}
	dir, err := os.MkdirTemp("", "entrain-postgres-") // another user cannot reach a test's own
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	owner, port := postgresUser(t, dir), strconv.Itoa(FreePort(t))
	command := func(name string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(found[len(found)-1]), name), args...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner, Pdeathsig: syscall.SIGKILL}
		return cmd
	}
	run(t, command("initdb", "--no-sync", "--auth=trust", "--username=entrain", "--no-locale", "--encoding=UTF8", dir))
	return start(t, &Daemon{
		URL: "postgres://entrain@127.0.0.1:" + port + "/postgres?sslmode=disable",
		command: func() *exec.Cmd {
			return command("postgres", "-D", dir, "-h", "127.0.0.1", "-p", port, "-k", "", "-c", "dynamic_shared_memory_type=mmap")
		},
		ready: func() bool { return command("pg_isready", "-h", "127.0.0.1", "-p", port).Run() == nil },
	})
}

// postgresUser gives a folder to a user that PostgreSQL will run as, which root is not. It returns nil for this one.
func postgresUser(t testing.TB, dir string) *syscall.Credential {
	if os.Geteuid() != 0 {
		return nil
	}
	u, err := user.Lookup("postgres")
	if err != nil {
		t.Fatal(err)
	}
	uid, _ := strconv.Atoi(u.Uid)
	gid, _ := strconv.Atoi(u.Gid)
	if err := os.Chown(dir, uid, gid); err != nil {
		t.Fatal(err)
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}
