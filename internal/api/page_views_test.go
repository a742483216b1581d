package api_test

import "testing"

func testSupervised(t *testing.T, page tab) {}
func testHistory(t *testing.T, page tab)    {}
func testMap(t *testing.T, page tab)        {}
