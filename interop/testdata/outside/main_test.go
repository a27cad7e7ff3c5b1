package main

import (
	"testing"

	"github.com/mcprove/mcprove"
	"github.com/mcprove/mcprove/mcprovetest"
)

func TestSuite(t *testing.T) {
	mcprovetest.New(t, mcprove.Config{Server: mcprove.InProcess(newServer()), Golden: "golden"}).Files("scenarios")
}
