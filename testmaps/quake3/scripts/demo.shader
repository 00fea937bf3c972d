// The demo's shaders. Its other textures are plain images.

textures/demo/sky
{
    qer_editorimage textures/demo/clouds.tga
    surfaceparm sky
    surfaceparm noimpact
    surfaceparm nolightmap
    q3map_sun 1 0.9 0.75 60 220 55
    q3map_skylight 40 3
    skyparms - 512 -
    {
        map textures/demo/clouds.tga
        tcMod scale 2 2
        tcMod scroll 0.02 0.01
    }
}

textures/demo/water
{
    surfaceparm water
    surfaceparm nonsolid
    surfaceparm trans
    surfaceparm nolightmap
    cull none
    tessSize 64
    deformVertexes wave 128 sin 0 1.5 0 0.4
    {
        map textures/demo/water.tga
        blendFunc blend
        alphaGen const 0.6
        tcMod turb 0 0.1 0 0.15
    }
}

textures/demo/fog
{
    qer_editorimage textures/demo/clouds.tga
    surfaceparm fog
    surfaceparm nonsolid
    surfaceparm trans
    surfaceparm nolightmap
    fogparms ( 0.25 0.45 0.3 ) 128
}

// Lit metal, with stars that turn and pulse over it, and a sheen.
textures/demo/screen
{
    qer_editorimage textures/demo/metal.tga
    {
        map $lightmap
        rgbGen identity
    }
    {
        map textures/demo/metal.tga
        blendFunc filter
    }
    {
        map textures/demo/stars.tga
        blendFunc add
        rgbGen wave sin 0.7 0.3 0 0.5
        tcMod rotate 10
    }
    {
        map textures/demo/clouds.tga
        blendFunc add
        rgbGen const ( 0.2 0.2 0.2 )
        tcGen environment
    }
}

textures/demo/lamp
{
    q3map_surfacelight 6000
    surfaceparm nolightmap
    {
        map textures/demo/lamp.tga
    }
}

textures/demo/button
{
    qer_editorimage textures/demo/button0.tga
    surfaceparm nolightmap
    {
        animMap 2 textures/demo/button0.tga textures/demo/button1.tga
    }
}

textures/demo/grate
{
    surfaceparm trans
    surfaceparm alphashadow
    surfaceparm metalsteps
    cull none
    {
        map textures/demo/grate.tga
        alphaFunc GE128
        rgbGen identity
    }
    {
        map $lightmap
        blendFunc filter
        depthFunc equal
    }
}

textures/demo/banner
{
    surfaceparm nonsolid
    cull none
    deformVertexes wave 96 sin 0 3 0 0.5
    {
        map $lightmap
        rgbGen identity
    }
    {
        map textures/demo/banner.tga
        blendFunc filter
    }
}

models/demo/urn
{
    {
        map textures/demo/marble.tga
        rgbGen vertex
    }
}
