package host

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"math/big"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestARenewedCertificateIsUsedOnceBothFilesAreThere(t *testing.T) {
	certFile, keyFile := filepath.Join(t.TempDir(), "cert"), filepath.Join(t.TempDir(), "key")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	issue := func(serial int64) (writeCert, writeKey func()) {
		public, private, err := ed25519.GenerateKey(nil)
		must(err)
		template := &x509.Certificate{SerialNumber: big.NewInt(serial)}
		cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
		must(err)
		key, err := x509.MarshalPKCS8PrivateKey(private)
		must(err)
		write := func(file, kind string, der []byte) {
			must(os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
			must(os.Chtimes(file, time.Time{}, time.Unix(1000*serial, 0)))
		}
		return func() { write(certFile, "CERTIFICATE", cert) }, func() { write(keyFile, "PRIVATE KEY", key) }
	}
	writeCert, writeKey := issue(1)
	writeCert()
	writeKey()
	config, err := watchCertificate(certFile, keyFile, slog.New(slog.DiscardHandler))
	must(err)
	writeCert, writeKey = issue(2)
	for i, write := range []func(){writeCert, writeKey} {
		write()
		pair, err := config.GetCertificate(nil)
		must(err)
		if serial := pair.Leaf.SerialNumber.Int64(); serial != int64(i+1) {
			t.Errorf("with %d new files, certificate %d is in use", i+1, serial)
		}
	}
}
