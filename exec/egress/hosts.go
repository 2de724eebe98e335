// Package egress lets a sandboxed program reach named hosts, and no others, through an HTTP proxy.
package egress

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// Hosts is a list of the places that may be reached.
type Hosts struct {
	names     []namedHost
	addresses []netip.AddrPort
}

type namedHost struct {
	name string // with a leading dot, all its subdomains
	port uint16
}

// ParseHosts reads entries of the form HOST or HOST:PORT, where HOST is a name, *.name or an address.
// Without a port it means 443 and 80.
func ParseHosts(entries []string) (Hosts, error) {
	var hosts Hosts
	for _, entry := range entries {
		if !hosts.add(entry) {
			return Hosts{}, fmt.Errorf("%q is not a host: write a name or an address with an optional port, "+
				"such as api.example.com, *.example.com or 127.0.0.1:8080", entry)
		}
	}
	return hosts, nil
}

func (h *Hosts) add(entry string) bool {
	host, ports := entry, []uint16{443, 80}
	if name, port, ok := split(entry); ok {
		host, ports = name, []uint16{port}
	} else if strings.HasPrefix(entry, "[") && strings.HasSuffix(entry, "]") {
		host = entry[1 : len(entry)-1]
	}
	host = canonical(host)
	addresses := literal(host)
	if addresses == nil && !isName(strings.TrimPrefix(host, "*.")) {
		return false
	}
	for _, port := range ports {
		for _, address := range addresses {
			h.addresses = append(h.addresses, netip.AddrPortFrom(address, port))
		}
		if addresses == nil {
			h.names = append(h.names, namedHost{strings.TrimPrefix(host, "*"), port})
		}
	}
	return true
}

// Names reports whether the address itself is on the list.
func (h Hosts) Names(address netip.AddrPort) bool {
	return slices.Contains(h.addresses, netip.AddrPortFrom(address.Addr().Unmap(), address.Port()))
}

// refusal is a place that is not on the list. Adding the entry in missing would allow it.
type refusal struct{ target, missing string }

func (r *refusal) Error() string {
	if r.missing != r.target {
		return fmt.Sprintf("%s leads to the internal address %s, which is not an allowed host", r.target, r.missing)
	}
	return r.target + " is not an allowed host"
}

type resolver func(ctx context.Context, network, host string) ([]netip.Addr, error)

// check returns the addresses at which target may be reached. A name that is not listed is not even looked up,
// as the query itself would carry data out.
func (h Hosts) check(ctx context.Context, target string, resolve resolver) ([]netip.AddrPort, error) {
	host, port, ok := split(target)
	if !ok {
		return nil, fmt.Errorf("%q is not HOST:PORT", target)
	}
	host = canonical(host)
	candidates, listedName := literal(host), false
	if candidates == nil && h.lists(host, port) {
		var err error
		if candidates, err = resolve(ctx, "ip", host); err != nil {
			return nil, err
		}
		if len(candidates) == 0 {
			return nil, errors.New(host + " has no address")
		}
		listedName = true
	}
	var allowed []netip.AddrPort
	refused := &refusal{target: target, missing: target}
	for _, candidate := range candidates {
		address := netip.AddrPortFrom(candidate.Unmap(), port)
		if h.Names(address) || listedName && isPublic(address.Addr()) {
			allowed = append(allowed, address)
		} else if listedName {
			refused.missing = address.String()
		}
	}
	if allowed == nil {
		return nil, refused
	}
	return allowed, nil
}

func (h Hosts) lists(host string, port uint16) bool {
	return isName(host) && slices.ContainsFunc(h.names, func(n namedHost) bool {
		return n.port == port && (n.name == host || n.name[0] == '.' && strings.HasSuffix(host, n.name))
	})
}

func split(target string) (host string, port uint16, ok bool) {
	host, digits, _ := net.SplitHostPort(target)
	number, err := strconv.ParseUint(digits, 10, 16)
	return host, uint16(number), err == nil && number != 0
}

func canonical(host string) string { return strings.ToLower(strings.TrimSuffix(host, ".")) }

// literal gives the addresses that host stands for with no look-up.
func literal(host string) []netip.Addr {
	if host == "localhost" {
		return []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1}), netip.IPv6Loopback()}
	}
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		return []netip.Addr{address.Unmap()}
	}
	return nil
}

func isName(host string) bool {
	labels := strings.Split(host, ".")
	for _, label := range labels {
		if label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return false
		}
	}
	return len(host) <= 253 && strings.Trim(labels[len(labels)-1], "0123456789") != ""
}

func isPublic(address netip.Addr) bool {
	if bytes := address.As16(); netip.MustParsePrefix("64:ff9b::/96").Contains(address) { // NAT64
		address = netip.AddrFrom4([4]byte(bytes[12:]))
	}
	// Ranges that netip counts as global, though they lead inward: shared address space, protocol assignments,
	// reserved ranges, site-local addresses, and those that wrap an IPv4 address.
	inward := []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "240.0.0.0/4", "::/96", "64:ff9b:1::/48", "2002::/16", "fec0::/10"}
	return address.IsGlobalUnicast() && !address.IsPrivate() && address.Zone() == "" &&
		!slices.ContainsFunc(inward, func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) })
}
