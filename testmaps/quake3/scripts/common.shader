// What tells the compiler something, and is never drawn.

textures/common/areaportal
{
    surfaceparm areaportal
    surfaceparm nodraw
    surfaceparm nonsolid
    surfaceparm structural
    surfaceparm trans
}

textures/common/caulk
{
    surfaceparm nodraw
    surfaceparm nolightmap
    surfaceparm nomarks
}

textures/common/clip
{
    surfaceparm nodraw
    surfaceparm nonsolid
    surfaceparm playerclip
    surfaceparm trans
}

textures/common/hint
{
    surfaceparm hint
    surfaceparm nodraw
    surfaceparm nonsolid
    surfaceparm structural
    surfaceparm trans
}

textures/common/nodraw_solid
{
    surfaceparm nodraw
    surfaceparm trans
}

textures/common/nodraw_water
{
    surfaceparm nodraw
    surfaceparm nonsolid
    surfaceparm trans
    surfaceparm water
}

textures/common/origin
{
    surfaceparm nodraw
    surfaceparm nonsolid
    surfaceparm origin
}

textures/common/skip
{
    surfaceparm nodraw
    surfaceparm nonsolid
    surfaceparm skip
    surfaceparm structural
    surfaceparm trans
}

textures/common/trigger
{
    surfaceparm nodraw
}
