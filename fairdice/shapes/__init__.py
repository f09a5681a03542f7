"""What a die is: its solid, its mass and the faces that it rests on."""
