//go:build !unix

package thriftwire

func peek(uintptr) PeerState { return PeerUnknown }
