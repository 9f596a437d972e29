sample::Open"
@r"First;Secondx