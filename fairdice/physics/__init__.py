"""Tables, throws and the engines that toss a die."""
