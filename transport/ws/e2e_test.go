//go:build e2e && !js

package ws

import (
	"testing"

	"github.com/entrain/entrain/transport/transporttest"
)

func TestE2EAbandonedConnectionsLeaveNothing(t *testing.T) { transporttest.Abandon(t, plainPair, 1000) }
