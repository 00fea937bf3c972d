// The surfaces of the demo level: qbsp --shaders testmaps/shaders testmaps/demo.map

textures/demo/flags
{
    surfaceparm dust
}

textures/demo/marble
{
    surfaceparm slick
}

textures/demo/metal
{
    surfaceparm metalsteps
}

textures/demo/{grate
{
    surfaceparm metalsteps
}

textures/demo/grass
{
    surfaceparm nosteps
}

textures/demo/planks
{
    surfaceparm wood
}

textures/demo/#water
{
    surfaceparm water
}
