package acmecert

import (
	"bytes"
	"crypto/tls"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/entrain/entrain/internal/test/promise"
)

// The golden keys guard nothing: the certificate signs itself, and lasts 90 days from the virtual clock's start in 2000.
func TestEveryFormatOfTheFolderOpens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		account := promise.Golden(t, "testdata/format1.account", func() []byte {
			key, _ := newKey()
			text, _ := encode(key, nil)
			return text
		})
		certificate := promise.Golden(t, "testdata/format1.certificate", func() []byte {
			_, text := issue(t, time.Now())
			return text
		})
		c := Config{Names: names, Folder: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
		folder := filepath.Join(c.Folder, "acme-v02.api.letsencrypt.org-5e76d315")
		accountFile, certificateFile := filepath.Join(folder, "account.pem"), filepath.Join(folder, "play.example.com.pem")
		if err := errors.Join(os.Mkdir(folder, 0o700), os.WriteFile(accountFile, account, 0o600), os.WriteFile(certificateFile, certificate, 0o600)); err != nil {
			t.Fatal(err)
		}

		k, err := Open(c) // which makes no request
		if err != nil {
			t.Fatal(err)
		}
		if served, err := k.get(new(tls.ClientHelloInfo)); err != nil || served.Leaf.DNSNames[0] != names[0] {
			t.Errorf("the kept certificate is not served: %v", err)
		}
		if now, err := os.ReadFile(k.files.account); err != nil || !bytes.Equal(now, account) {
			t.Errorf("the account has another key: %v", err)
		}
	})
}
