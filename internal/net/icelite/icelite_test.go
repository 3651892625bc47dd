package icelite

import (
	"bytes"
	"encoding/hex"
	"net/netip"
	"testing"

	"github.com/pion/stun/v4"
)

// The sample request of RFC 5769, and its credentials.
var (
	sample, _ = hex.DecodeString("000100582112a442b7e7a701bc34d686fa87dfae802200105354554e207465737420636c69656e74" +
		"002400046e0001ff80290008932ff9b151263b36000600096576746a3a68367659202020" +
		"000800149aeaa70cbfd8cb56781ef2b5b2d3f249c1b571a280280004e57a3bcf")
	sampleCredentials = Credentials{"evtj", stun.MessageIntegrity("VOkJxbRl1RmTxUk/WvJxBt")}
)

func accepts(c *Check, datagram []byte, with Credentials) bool {
	ufrag, ok := c.Parse(datagram)
	return ok && string(ufrag) == with.Ufrag && c.Verify(with)
}

func TestTheResponseHasTheAddressesOfRFC5769(t *testing.T) {
	var c Check
	if !IsSTUN(sample) || !accepts(&c, sample, sampleCredentials) || c.Nominates() {
		t.Fatal("the sample request was misread")
	}
	for from, want := range map[string]string{
		"192.0.2.1:32853": "0001a147e112a643",
		"[2001:db8:1234:5678:11:2233:4455:6677]:32853": "0002a1470113a9faa5d3f179bc25f4b5bed2b9d9",
	} {
		var m stun.Message
		err := stun.Decode(c.Response(sampleCredentials, netip.MustParseAddrPort(from)), &m)
		if err != nil || m.Check(sampleCredentials.Password, stun.Fingerprint) != nil {
			t.Fatalf("the response %x is not valid: %v", m.Raw, err)
		}
		got, _ := m.Get(stun.AttrXORMappedAddress)
		if hex.EncodeToString(got) != want || m.Type != stun.BindingSuccess || !bytes.Equal(m.TransactionID[:], sample[8:20]) {
			t.Errorf("%s got %x", from, m.Raw)
		}
	}
}

func TestEverySignedByteCounts(t *testing.T) {
	const fingerprintSize = 8
	var c Check
	for i := range len(sample) - fingerprintSize {
		changed := bytes.Clone(sample)
		changed[i] ^= 1
		if accepts(&c, changed, sampleCredentials) {
			t.Errorf("a change of byte %d passed", i)
		}
	}
}

func TestANominationMustBeSigned(t *testing.T) {
	with := NewCredentials()
	user, nominate := stun.NewUsername(with.Ufrag+":x"), stun.RawAttribute{Type: stun.AttrUseCandidate}
	var c Check
	if !accepts(&c, stun.MustBuild(stun.BindingRequest, user, nominate, with.Password).Raw, with) || !c.Nominates() {
		t.Error("a nomination was missed")
	}
	if accepts(&c, stun.MustBuild(stun.BindingRequest, user, with.Password, nominate).Raw, with) && c.Nominates() {
		t.Error("a nomination after the signature counted")
	}
}

func TestAResponseIsNoLongerThanTheShortestCheck(t *testing.T) {
	with := NewCredentials()
	shortest := stun.MustBuild(stun.BindingRequest, stun.NewUsername(with.Ufrag+":"), with.Password).Raw
	var c Check
	if !accepts(&c, shortest, with) {
		t.Fatal("the check was refused")
	}
	if n := len(c.Response(with, netip.MustParseAddrPort("[2001:db8::1]:1"))); n > len(shortest) {
		t.Errorf("%d bytes answer %d", n, len(shortest))
	}
}

func FuzzCheck(f *testing.F) {
	f.Add(sample)
	f.Add(stun.MustBuild(stun.BindingRequest, stun.NewUsername("evtj:x"), stun.RawAttribute{Type: stun.AttrMessageIntegrity}).Raw)
	with := Credentials{"evtj", stun.MessageIntegrity("a password that no seed is signed with")}
	f.Fuzz(func(t *testing.T, datagram []byte) {
		if accepts(new(Check), datagram, with) {
			t.Errorf("%x passed", datagram)
		}
	})
}
