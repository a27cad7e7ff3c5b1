package golden

import (
	"fmt"
	"strings"

	"github.com/mcprove/mcprove/internal/base/file"
	"github.com/mcprove/mcprove/internal/base/jsonval"
)

// salvage returns the masks of a file that is not valid, such as one with a merge
// conflict. The warning says where they may not be what was meant.
func salvage(path string) (masks Masks, warning string) {
	data, _ := file.ReadText(path, file.MaxData) // what cannot be read has no head either
	var read []Masks
	for _, side := range conflictSides(string(data)) {
		head := jsonval.AsObject(jsonval.Of([]byte(side)))
		if start, _, found := strings.Cut(side, "\n  \"reply\":"); head == nil && found {
			head = jsonval.AsObject(jsonval.Of([]byte(start + `"reply": {}}`)))
		}
		if head != nil {
			read = append(read, (&goldenFile{Object: head}).masks())
			masks = masks.with(read[len(read)-1])
		}
	}
	switch {
	case len(read) < 2:
		return masks, path + " could not be read, so it may have lost --exact, --fuzzy-match, --keep, --any-order or --tolerance"
	case read[0].flags() != read[1].flags():
		return masks, fmt.Sprintf("the sides of the conflict in %s had different masks; those of both were taken: %s",
			path, masks.flags())
	}
	return masks, ""
}

// conflictSides returns a text as each side of its merge conflicts has it.
func conflictSides(text string) []string {
	var ours, theirs strings.Builder
	inOurs, inTheirs := true, true
	for line := range strings.Lines(text) {
		switch line[:min(len(line), len("<<<<<<<"))] {
		case "<<<<<<<":
			inTheirs = false
		case "|||||||":
			inOurs = false
		case "=======":
			inOurs, inTheirs = false, true
		case ">>>>>>>":
			inOurs, inTheirs = true, true
		default:
			if inOurs {
				ours.WriteString(line)
			}
			if inTheirs {
				theirs.WriteString(line)
			}
		}
	}
	return []string{ours.String(), theirs.String()}
}
