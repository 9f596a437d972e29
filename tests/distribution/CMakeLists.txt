rankle_bats_tests()
