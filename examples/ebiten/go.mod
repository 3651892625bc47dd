module github.com/entrain/entrain/examples/ebiten

go 1.26.0

require (
	github.com/hajimehoshi/ebiten/v2 v2.10.6
	github.com/entrain/entrain v0.0.0
	golang.org/x/image v0.45.0
)

require (
	github.com/ebitengine/gomobile v0.0.0-20260820040257-d11f821a26a6 // indirect
	github.com/ebitengine/hideconsole v1.0.0 // indirect
	github.com/ebitengine/purego v0.11.3 // indirect
	github.com/flynn/noise v1.1.0 // indirect
	github.com/go-text/typesetting v0.3.5 // indirect
	github.com/klauspost/cpuid/v2 v2.2.10 // indirect
	github.com/srwiley/rasterx v0.0.0-20220730225603-2ab79fcdd4ef // indirect
	github.com/zeebo/xxh3 v1.1.0 // indirect
	golang.org/x/crypto v0.60.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.44.0 // indirect
)

replace github.com/entrain/entrain => ../..
