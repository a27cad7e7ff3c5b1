package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcprove/mcprove/result"
	"github.com/mcprove/mcprove/scenario"
)

// The scoring of "calls". Each entry is a place, and each call fills at most one.

// findListed scores all the calls so far against the expected ones.
func (s *scorer) findListed() {
	if s.want.Match == "only" && s.callsUnlisted() {
		return
	}
	places := s.want.Calls
	filledBy := s.assign()
	if open := slices.Index(filledBy, nil); open >= 0 {
		s.score = s.whyUnfilled(open, filledBy)
		return
	}
	if n := s.inOrder(); n < len(places) && !s.want.AnyOrder {
		reason := fmt.Sprintf("%s did not come after %s", s.placeName(n), s.placeName(n-1))
		s.score = score{filledBy[n].Name, result.MissingCall, reason, places[n].Place}
		return
	}
	s.score = score{tool: filledBy[len(places)-1].Name}
}

func (s *scorer) fits(call *scoredCall, n int) bool {
	place := s.want.Calls[n]
	return isOf(call, place) && s.argumentFault(call, n, place.Params) == ""
}

func isOf(call *scoredCall, place scenario.Call) bool {
	return !call.unloaded && slices.Contains(place.Tools, call.Name)
}

func (s *scorer) hasListedTool(call *scoredCall) bool {
	return slices.ContainsFunc(s.want.Calls, func(place scenario.Call) bool { return isOf(call, place) })
}

func (s *scorer) fitsAny(call *scoredCall) bool {
	for n := range s.want.Calls {
		if s.fits(call, n) {
			return true
		}
	}
	return false
}

// inOrder returns how many places, from the first, the calls fill as listed.
func (s *scorer) inOrder() int {
	n := 0
	for _, call := range s.calls {
		if n < len(s.want.Calls) && s.fits(call, n) {
			n++
		}
	}
	return n
}

// assign fills as many places as can be, in any order. A place that would take
// any call gives its own up to one that has no other.
func (s *scorer) assign() (filledBy []*scoredCall) {
	filledBy = make([]*scoredCall, len(s.want.Calls))
	var fill func(n int, tried map[*scoredCall]bool) bool
	fill = func(n int, tried map[*scoredCall]bool) bool {
		for _, call := range s.calls {
			if tried[call] || !s.fits(call, n) {
				continue
			}
			tried[call] = true
			if holder := slices.Index(filledBy, call); holder < 0 || fill(holder, tried) {
				filledBy[n] = call
				return true
			}
		}
		return false
	}
	for n := range filledBy {
		fill(n, map[*scoredCall]bool{})
	}
	return filledBy
}

func (s *scorer) whyUnfilled(n int, filledBy []*scoredCall) score {
	place := s.want.Calls[n]
	for _, call := range s.calls {
		if isOf(call, place) && !slices.Contains(filledBy, call) {
			reason := s.placeName(n) + ": " + s.argumentFault(call, n, place.Params)
			return score{call.Name, result.WrongArguments, reason, place.Place}
		}
	}
	return score{missingCall, result.MissingCall, s.placeName(n) + " was not made", place.Place}
}

// callsUnlisted records a call that fills no place, which match: only forbids.
func (s *scorer) callsUnlisted() bool {
	filledBy := s.assign()
	for _, call := range s.calls {
		if call.unloaded || slices.Contains(filledBy, call) {
			continue
		}
		miss := otherTool(call.Name, "match: only allows no call beside those listed")
		for n, place := range s.want.Calls {
			if filledBy[n] == nil && isOf(call, place) {
				miss = s.whyUnfilled(n, filledBy)
				break
			}
		}
		s.fail(miss)
		return true
	}
	return false
}

func (s *scorer) placeName(n int) string {
	return fmt.Sprintf("call %d (%s)", n+1, strings.Join(s.want.Calls[n].Tools, " or "))
}
