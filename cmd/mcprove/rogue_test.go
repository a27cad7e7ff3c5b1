package main

import "github.com/mcprove/mcprove/internal/rogue"

func init() { programs["rogue"] = rogue.Main }
