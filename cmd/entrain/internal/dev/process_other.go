//go:build !unix

package dev

import "syscall"

func serverAttributes() *syscall.SysProcAttr { return nil }
