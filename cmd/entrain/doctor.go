package main

import (
	"context"
	"crypto/x509"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"

	"github.com/entrain/entrain/cmd/entrain/internal/exit"
	"github.com/entrain/entrain/cmd/entrain/internal/output"
	"github.com/entrain/entrain/internal/net/web"
	"github.com/entrain/entrain/internal/tool/doctor"
	"github.com/entrain/entrain/internal/wire"
)

type doctorCommand struct {
	URL string `arg:"" help:"Your server's page, such as https://play.example.com/."`

	Origin     string `placeholder:"URL" help:"Where the page is served, if not by the server: https://example.com."`
	TicketFile string `placeholder:"FILE" help:"A file with a ticket to try."`
	CA         string `placeholder:"FILE" help:"PEM certificates to trust in place of the system's."`
	JSON       bool   `help:"Print the findings as JSON."`
}

func (*doctorCommand) Help() string {
	return `It tries the page, TLS, joining, the page's origin, WebSocket, UDP and WebRTC, and needs neither the game's code nor a ticket. Use it only on a server of your own, and from where players are. The exit status is 1 if a check fails.

Example:

	entrain doctor https://play.example.com/`
}

func (d *doctorCommand) Validate() error {
	for _, page := range []string{d.URL, d.Origin} {
		u, err := url.Parse(page)
		if _, bad := web.ParseURL(page); page != "" && (err != nil || bad != nil || u.Scheme != "http" && u.Scheme != "https") {
			return fmt.Errorf("%s is not the address of a page, such as https://play.example.com/", page)
		}
	}
	return nil
}

func (d *doctorCommand) Run(ctx context.Context, c console) error {
	config, err := d.config()
	if err != nil {
		return err
	}
	findings, err := doctor.Examine(ctx, config)
	if err != nil {
		return err
	}
	if d.JSON {
		err = output.JSON(c.out, findings)
	} else {
		printChecks(c.out, findings)
	}
	if err == nil && slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Result == doctor.Fail }) {
		return exit.Found
	}
	return err
}

func (d *doctorCommand) config() (c doctor.Config, err error) {
	c.URL, c.Origin = d.URL, d.Origin
	if d.CA != "" {
		c.RootCAs, err = os.ReadFile(d.CA)
		if err != nil {
			return c, err
		}
		if !x509.NewCertPool().AppendCertsFromPEM(c.RootCAs) {
			return c, fmt.Errorf("%s holds no PEM certificate", d.CA)
		}
	}
	if d.TicketFile != "" {
		tickets, err := readTickets(d.TicketFile)
		if err != nil {
			return c, err
		}
		if len(tickets) != 1 || len(tickets[0]) > wire.MaxTicket {
			return c, fmt.Errorf("%s has to hold one ticket, of up to %d bytes", d.TicketFile, wire.MaxTicket)
		}
		c.Ticket = tickets[0]
	}
	return c, nil
}

func printChecks(w io.Writer, findings []doctor.Finding) {
	var node string
	for _, f := range findings {
		if f.Node != node {
			node = f.Node
			fmt.Fprintln(w, node)
		}
		result := string(f.Result)
		if f.Result == doctor.Fail {
			result = "FAIL"
		}
		fmt.Fprintf(w, "  %-4s  %-9s  %s\n", result, f.Check, f.Found)
		if f.Fix != "" {
			fmt.Fprintf(w, "%19s-> %s\n", "", f.Fix)
		}
	}
}
