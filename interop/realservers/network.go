//go:build linux

package main

import (
	"log"
	"net"
	"slices"

	"golang.org/x/sys/unix"
)

// startLoopback insists on a network namespace with no way out, in which loopback is down at first.
func startLoopback() {
	if interfaces, err := net.Interfaces(); err != nil || slices.ContainsFunc(interfaces, isOutward) {
		log.Fatal("this starts servers with no real password: run it under `unshare -rn`")
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	must(err)
	request, err := unix.NewIfreq("lo")
	must(err)
	request.SetUint16(unix.IFF_UP)
	must(unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
	must(unix.Close(socket))
}

func isOutward(it net.Interface) bool {
	return it.Flags&net.FlagUp != 0 && it.Flags&net.FlagLoopback == 0
}
