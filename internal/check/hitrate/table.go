package hitrate

import (
	"cmp"
	"slices"

	"github.com/mcprove/mcprove/result"
)

// Line is one prompt scenario on all models.
type Line struct {
	Name string
	// ByModel has nil for a model that was not asked.
	ByModel []*result.Scenario
}

// Differs reports whether one model is clearly better than another.
func (l Line) Differs() bool {
	return slices.ContainsFunc(l.ByModel, func(s *result.Scenario) bool { return s != nil && len(s.BetterThan) > 0 })
}

// spread is how far the best rate lies above the worst.
func (l Line) spread() float64 {
	low, high := 1.0, 0.0
	for _, s := range l.ByModel {
		if s != nil && Scored(s) {
			low = min(low, Count(s).Rate())
			high = max(high, Count(s).Rate())
		}
	}
	return max(high-low, 0)
}

// SideBySide returns the models that were asked, and a line for each scenario:
// those that differ clearly first, and within both parts the widest spread first.
func SideBySide(run *result.Run) (models []*result.Model, lines []Line) {
	var columns [][]*result.Scenario
	for i := range run.Models {
		if scenarios := ofModel(run, run.Models[i].Name); len(scenarios) > 0 {
			models = append(models, &run.Models[i])
			columns = append(columns, scenarios)
		}
	}
	type identity struct {
		name, place string
		repeat      int // of scenarios that are alike in both
	}
	index := map[identity]int{}
	for column, scenarios := range columns {
		for _, s := range scenarios {
			id := identity{name: s.Name, place: s.Place.String()}
			at, known := index[id]
			for known && lines[at].ByModel[column] != nil {
				id.repeat++
				at, known = index[id]
			}
			if !known {
				at = len(lines)
				index[id] = at
				lines = append(lines, Line{s.Name, make([]*result.Scenario, len(columns))})
			}
			lines[at].ByModel[column] = s
		}
	}
	weight := func(l Line) float64 {
		if l.Differs() {
			return 2 + l.spread()
		}
		return l.spread()
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(weight(b), weight(a)) })
	return models, lines
}
