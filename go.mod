module github.com/entrain/entrain

go 1.26.0

require (
	github.com/flynn/noise v1.1.0 // indirect
	golang.org/x/crypto v0.60.0 // indirect
	golang.org/x/net v0.64.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
)
